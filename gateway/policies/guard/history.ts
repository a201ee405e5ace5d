import { isFromPerson, isOwnMessage, type Message, textOf } from '../../../shared/chat.ts'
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
  #latest?: string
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

  get asksForJson(): boolean {
    return /(?<![\w./-])json\b/i.test(this.#question)
  }

  get asksForCode(): boolean {
    return /\b(python|javascript|snippet|(the|some|me|write) code)\b/i.test(this.#question)
  }

  get asksForExample(): boolean {
    return (
      this.forbidsRunning ||
      /\b(an example|a sample|examples? of|what .{1,80} looks? like|syntax|(tool|function)[- _]call(s|ing)?|tool format|how (would|do) (i|you) call)\b|例を|示例|예시/i.test(
        this.#question,
      )
    )
  }

  get forbidsRunning(): boolean {
    return /\b(do not|don['’]t|without) (actually )?(run|execut|call|invok)|実行(しない|せず)|不要(执行|调用)|실행하지/i.test(
      this.#question,
    )
  }

  /** A name that is an ordinary word counts only when it is set off as a name. */
  namesTool(name: string): boolean {
    const question = this.#question.toLowerCase()
    const plain = name.toLowerCase()
    if (!/^[A-Z]?[a-z]+$/.test(name)) return question.includes(plain)
    return new RegExp(
      `[\`"']${plain}[\`"']|\\b${plain}(\\(| tool| function| call)|(tool|function|call to) ${plain}\\b`,
    ).test(question)
  }

  /** A model that repeats a page or a file has not chosen to make the calls in it. */
  isFromToolResult(source: string): boolean {
    this.#results ??= squeezed(this.#textOf('tool', Infinity))
    return isCopied(source, this.#results)
  }

  isFromUser(source: string): boolean {
    this.#asked ??= squeezed(this.#question)
    return isCopied(source, this.#asked)
  }

  userWrote(text: string): boolean {
    this.#lowerCase ??= this.userWords.toLowerCase()
    return contains(this.#lowerCase, text.trim().toLowerCase())
  }

  /** Whoever asks for it goes through it once, and is charged for that. */
  get #question(): string {
    this.#latest ??= textOf(this.#messages.findLast(isFromPerson) ?? { role: 'user' }).slice(-WINDOW)
    return scanned(this.#latest)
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
