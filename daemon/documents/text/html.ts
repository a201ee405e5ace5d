import { type Handler, Parser } from 'htmlparser2'
import { type Block, listItem, oneLine } from '../blocks.ts'
import { documentOf } from '../sections.ts'
import { decode } from './decode.ts'
import { HtmlTable } from './html-table.ts'

/** The readings in `rt` and `rp` would split the Japanese words that they stand over. */
const SKIPPED = new Set('script style template noscript iframe noembed noframes rt rp'.split(' '))
const BLOCKS = new Set(
  `address article aside blockquote body button caption center dd details div dl dt fieldset figcaption figure footer
  form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section summary table td text textarea th title
  tr ul`.split(/\s+/),
)

/** What holds inside an element. Each element starts with its parent's. */
interface Scope {
  blocks: Block[]
  isSkipped?: boolean
  isPreformatted?: boolean
  headingLevel?: number
  list?: { depth: number; next?: number }
  table?: HtmlTable
}

class Collector implements Partial<Handler> {
  readonly blocks: Block[] = []
  readonly #outer: { scope: Scope; attributes: Record<string, string> }[] = []
  #scope: Scope = { blocks: this.blocks }
  #text = ''
  /** Of the list's item whose first text is still to come. */
  #marker?: string

  onopentag(name: string, attributes: Record<string, string>) {
    if (BLOCKS.has(name)) this.#endBlock()
    this.#outer.push({ scope: this.#scope, attributes })
    const scope = { ...this.#scope }
    this.#scope = scope
    if (SKIPPED.has(name)) scope.isSkipped = true
    if (scope.isSkipped) return
    if (name === 'br') this.#text += '\n'
    else if (name === 'pre') scope.isPreformatted = true
    else if (/^h[1-6]$/.test(name)) scope.headingLevel = Number(name[1])
    else if (name === 'table') scope.table = new HtmlTable()
    else if (name === 'tr') scope.table?.startRow()
    else if (name === 'li') this.#marker = scope.list?.next === undefined ? '-' : `${scope.list.next++}.`
    else if (name === 'ul' || name === 'ol') {
      const next = name === 'ol' ? Number(attributes.start) || 1 : undefined
      scope.list = { depth: (scope.list?.depth ?? -1) + 1, next }
    } else if ((name === 'td' || name === 'th') && scope.table) {
      scope.blocks = []
      scope.table.addCell(scope.blocks, attributes)
    }
  }

  ontext(text: string) {
    if (this.#scope.isSkipped) return
    this.#text += this.#scope.isPreformatted ? text : text.replace(/[ \t-\r]+/g, ' ')
  }

  onclosetag(name: string) {
    if (BLOCKS.has(name)) this.#endBlock()
    if (name === 'li') this.#marker = undefined
    const { table, isSkipped } = this.#scope
    const outer = this.#outer.pop()
    if (!outer) return
    this.#scope = outer.scope
    if (name !== 'table' || !table || isSkipped) return
    for (const block of table.blocks(outer.attributes.role)) this.#scope.blocks.push(block)
  }

  onend() {
    this.#endBlock()
  }

  #endBlock() {
    const { blocks, isPreformatted, headingLevel, list } = this.#scope
    const lines = this.#text.split('\n')
    const text = isPreformatted ? this.#text.replace(/^\n/, '').trimEnd() : lines.map(oneLine).join('\n').trim()
    this.#text = ''
    if (!text) return
    if (headingLevel) blocks.push({ kind: 'heading', level: headingLevel, text })
    else blocks.push(this.#marker ? listItem(list?.depth ?? 0, this.#marker, text) : { kind: 'paragraph', text })
    this.#marker = undefined
  }
}

export function read(bytes: Buffer) {
  const collector = new Collector()
  new Parser(collector).end(decode(bytes))
  return documentOf(collector.blocks)
}
