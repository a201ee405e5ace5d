import { filesOf, isFromPerson, isOwnMessage, type Message, textOf } from '../../../shared/chat.ts'
import { contains, scanned } from '../../../shared/work.ts'

/** How much of the latest text is searched. */
const WINDOW = 50_000
const SHORTEST_COPY = 16

const squeezed = (text: string) => scanned(text).replace(/[\s\\]+/g, '')

function isCopied(source: string, original: string): boolean {
  if (!original) return false
  const copy = squeezed(source)
  const body = copy.slice(Math.max(0, copy.indexOf('{')), copy.lastIndexOf('}') + 1)
  const namesItsTool = /^\{["'](name|tool|function)/.test(body)
  return copy.length >= SHORTEST_COPY && contains(original, namesItsTool ? body : copy)
}

/** What the messages say about how to read the reply. Nothing is worked out until it is asked for. */
export class History {
  readonly #messages: Message[]
  readonly #texts = new Map<string, string>()
  #results?: string
  #asked?: string
  #lowerCase?: string

  constructor(messages: Message[]) {
    this.#messages = messages
  }

  get userWords(): string {
    return this.#textOf('user')
  }

  /** What tools and the system prompt have said. */
  get otherWords(): string {
    return this.#textOf('system') + this.#textOf('tool')
  }

  /** Whether the system prompt or the user has the text. */
  wasGiven(text: string): boolean {
    return contains(this.#textOf('system', Infinity), text) || contains(this.#textOf('user', Infinity), text)
  }

  /** A model that repeats a page or a file has not chosen to make the calls in it. */
  isFromToolResult(source: string): boolean {
    this.#results ??= squeezed(this.#textOf('tool', Infinity) + this.#attached)
    return isCopied(source, this.#results)
  }

  get #attached(): string {
    const sections = this.#messages.flatMap(filesOf).flatMap(({ document }) => document?.sections ?? [])
    return sections.map(({ text }) => text).join('')
  }

  isFromUser(source: string): boolean {
    this.#asked ??= squeezed(textOf(this.#messages.findLast(isFromPerson) ?? { role: 'user' }).slice(-WINDOW))
    return isCopied(source, this.#asked)
  }

  userWrote(text: string): boolean {
    this.#lowerCase ??= this.userWords.toLowerCase()
    return contains(this.#lowerCase, text.trim().toLowerCase())
  }

  #textOf(role: Message['role'], limit = WINDOW): string {
    const key = role + limit
    const text =
      this.#texts.get(key) ??
      this.#messages
        .filter((each) => each.role === role && !isOwnMessage(each))
        .map(textOf)
        .join('\n')
        .slice(-limit)
    this.#texts.set(key, text)
    return text
  }
}
