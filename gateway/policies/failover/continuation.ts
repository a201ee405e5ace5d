import { type Chat, ownMessage } from '../../../shared/chat.ts'
import { append, type Backend, type ChatEvent, PROGRESS } from '../../../shared/events.ts'
import { estimateText } from '../../../shared/tokens.ts'

const GO_ON =
  'Your last message was cut off. Continue it from the very next character, without repeating any of it and without ' +
  'remarks. If it was about to call a tool, make that call.'
/** A shorter match may be chance, unless it is all that was said or the start of a cut word. */
const MIN_OVERLAP = 6
const MAX_OVERLAP = 400

/** Finishes an answer of which the caller already has `said`. */
export function continuing(backend: Backend, said: string): Backend {
  return async function* (chat, signal) {
    const filter = new RepeatFilter(said)
    for await (const batch of backend(askToContinue(chat, said), signal)) {
      const events: ChatEvent[] = []
      for (const event of batch) {
        const ending = event.type === 'call' || event.type === 'finish'
        const text = event.type === 'text' ? filter.add(event.text) : ending ? filter.end() : ''
        if (text) append(events, { type: 'text', text })
        if (event.type === 'finish') {
          const completion = event.usage.completion + estimateText(said)
          events.push({ ...event, usage: { ...event.usage, completion } })
        } else if (event.type !== 'text' && event.type !== 'reasoning') events.push(event)
      }
      yield events.length ? events : [PROGRESS]
    }
  }
}

function askToContinue(chat: Chat, said: string): Chat {
  return {
    ...chat,
    messages: [...chat.messages, ownMessage('assistant', said), ownMessage('user', GO_ON)],
    // The rest of a formatted answer does not have that format by itself.
    format: undefined,
    maxTokens: chat.maxTokens && Math.max(1, chat.maxTokens - estimateText(said)),
  }
}

/** Removes what a continuation repeats: the whole answer from its start, or its last words. */
export class RepeatFilter {
  readonly #said: string
  readonly #tail: string
  #held = ''
  #joined = false

  constructor(said: string) {
    this.#said = said.trimStart()
    this.#tail = this.#said.slice(-MAX_OVERLAP)
  }

  /** Holds text back for as long as it could still be a repeat. */
  add(text: string): string {
    if (this.#joined) return text
    this.#held += text
    const held = this.#held.trimStart()
    return this.#said.startsWith(held) || this.#tail.includes(held) ? '' : this.end()
  }

  end(): string {
    if (this.#joined) return ''
    this.#joined = true
    const held = this.#held.trimStart()
    const repeated = this.#repeated(held)
    if (repeated) return held.slice(repeated)
    return this.#said.endsWith(' ') ? this.#held.replace(/^ /, '') : this.#held
  }

  #repeated(held: string): number {
    const said = this.#said
    if (held.startsWith(said)) return said.length
    if (held === said.trimEnd()) return held.length
    const cutWord = /(?<=^|\s)\p{L}{2,}$/u.exec(this.#tail.slice(-40))?.[0].length
    for (let length = Math.min(this.#tail.length, held.length); length > 1; length--)
      if ((length >= MIN_OVERLAP || length === cutWord) && said.endsWith(held.slice(0, length))) return length
    // A fresh start that goes its own way: all that can be done is to drop the words that it shares.
    let shared = 0
    while (shared < held.length && held[shared] === said[shared]) shared++
    if (shared < 4 * MIN_OVERLAP) return 0
    return shared === held.length ? shared : Math.max(0, held.lastIndexOf(' ', shared))
  }
}
