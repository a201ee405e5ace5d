// The XML of an Office file. Names lose their prefixes, which differ from one writer to the next.
import { Parser } from 'htmlparser2'
import { unreadable } from '../refusals.ts'

export class Element {
  readonly name: string
  readonly children: Element[] = []
  /** Its own, without its children's. */
  text = ''
  readonly #attributes: Record<string, string>

  constructor(name: string, attributes: Record<string, string> = {}) {
    this.name = name.slice(name.indexOf(':') + 1)
    this.#attributes = attributes
  }

  /** A name that starts with a colon, such as `:id`, matches only an attribute with a prefix. */
  get(name: string): string | undefined {
    if (name in this.#attributes) return this.#attributes[name]
    const ending = name.startsWith(':') ? name : `:${name}`
    for (const key in this.#attributes) if (key.endsWith(ending)) return this.#attributes[key]
    return undefined
  }

  child(name: string) {
    return this.children.find((child) => child.name === name)
  }

  /** The `val` of a child, which is how most properties are written. */
  value(name: string) {
    return this.child(name)?.get('val')
  }

  /** The outermost descendants with this name. */
  all(name: string): Element[] {
    return this.children.flatMap((child) => (child.name === name ? child : child.all(name)))
  }
}

/** Gets each element as it ends. One that it takes is left out of the tree, so a large part is never held whole. */
export type Taker = (element: Element, parent: Element) => boolean

export async function parseXml(chunks: AsyncIterable<string>, take?: Taker): Promise<Element> {
  const root = new Element('')
  const open = [root]
  const parser = new Parser(
    {
      onopentag: (name, attributes) => open.push(new Element(name, attributes)),
      ontext(text) {
        ;(open.at(-1) ?? root).text += text
      },
      onclosetag() {
        const element = open.pop() ?? root
        const parent = open.at(-1) ?? root
        if (!take?.(element, parent)) parent.children.push(element)
      },
    },
    { xmlMode: true },
  )
  for await (const chunk of chunks) parser.write(chunk)
  // The parser would close what is still open without complaint.
  if (open.length > 1 || !root.children[0]) throw unreadable('damaged')
  return root.children[0]
}
