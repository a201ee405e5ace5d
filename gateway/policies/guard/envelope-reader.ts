// Reads a reply that was written under the grammar of `fit/envelope.ts`.
import { tryParse } from '../../../shared/json.ts'
import { SAMPLE_ANSWER } from '../fit/prompted.ts'
import { Cursor } from './text/cursor.ts'
import type { WrittenCall } from './text/forms/form.ts'
import { jsonForm } from './text/forms/json.ts'
import type { Toolbox } from './toolbox.ts'

const CALLS_START = /^\s*\{\s*"(call|several)"\s*:\s*/
const ANSWER_START = /^\s*\{\s*"answer"\s*:\s*"/
const LONGEST_START = 64
/** Whole characters of a JSON string. Half of a surrogate pair waits for the other. */
const STRING_PART = /^(?:[^"\\]+|\\u[dD][89abAB]\w\w\\u\w{4}|\\u(?![dD][89abAB])\w{4}|\\[^u])*/

/**
 * The calls, of which there are none if they are broken or cut off. Text is an answer that had to be held, and
 * undefined means that this is no envelope.
 */
export function callsInEnvelope(text: string, tools: Toolbox): WrittenCall[] | string | undefined {
  if (ANSWER_START.test(text)) {
    const { answer } = Object(tryParse(text))
    // A model that copies our example has said nothing.
    if (answer === SAMPLE_ANSWER) return ''
    return typeof answer === 'string' ? (callsInAnswer(answer, tools) ?? answer) : []
  }
  const start = CALLS_START.exec(text)?.[0]
  const cursor = new Cursor(text, start?.length)
  return start === undefined ? undefined : (cursor.attempt(() => jsonForm(cursor, tools, true)) ?? [])
}

/** A model that meant to call may have strayed into the answer's key, and written its call, or the start of it, there. */
function callsInAnswer(answer: string, tools: Toolbox): WrittenCall[] | undefined {
  const value = tryParse(answer)
  if (value === undefined) return /\}/.test(answer) ? undefined : []
  const tool = tools.onlyOneTaking(value)
  if (tool) return [{ name: tool.name, input: value }]
  const cursor = new Cursor(answer, CALLS_START.exec(answer)?.[0].length)
  return cursor.attempt(() => jsonForm(cursor, tools, false))
}

/** Streams the text of {"answer": "..."}, and keeps any other envelope whole. */
export class EnvelopeReader {
  #held = ''
  #state: 'opening' | 'answer' | 'answered' | 'other' = 'opening'

  /** What was not an answer. */
  get rest(): string {
    return this.#state === 'answer' || this.#state === 'answered' ? '' : this.#held
  }

  /** It has begun with calls, or with an answer that may be one. */
  get holdsJson(): boolean {
    return this.#state === 'other' || CALLS_START.test(this.rest)
  }

  feed(piece: string): string {
    this.#held += piece
    if (this.#state === 'opening') {
      const start = ANSWER_START.exec(this.#held.slice(0, LONGEST_START))?.[0]
      const first = start && this.#held[start.length]
      const mayBeSample =
        first && `${SAMPLE_ANSWER}"`.startsWith(this.#held.slice(start.length).slice(0, SAMPLE_ANSWER.length + 1))
      if (mayBeSample) return ''
      if (first && first !== '{') {
        this.#state = 'answer'
        this.#held = this.#held.slice(start.length)
      } else if (first || this.#held.length > LONGEST_START) this.#state = 'other'
    }
    if (this.#state !== 'answer') return ''
    const part = STRING_PART.exec(this.#held)?.[0] ?? ''
    this.#held = this.#held.slice(part.length)
    if (this.#held.startsWith('"')) this.#state = 'answered'
    return String(tryParse(`"${part}"`) ?? part)
  }
}
