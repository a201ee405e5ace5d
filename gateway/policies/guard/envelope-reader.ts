// Reads a reply that was written under the grammar of `fit/envelope.ts`.
import { tryParse } from '../../../shared/json.ts'
import { Cursor } from './text/cursor.ts'
import type { WrittenCall } from './text/forms/form.ts'
import { jsonForm } from './text/forms/json.ts'
import type { Toolbox } from './toolbox.ts'

const CALLS_START = /^\s*\{\s*"(call|several)"\s*:\s*/
const ANSWER_START = /^\s*\{\s*"answer"\s*:\s*"/
const LONGEST_START = 64
/** Whole characters of a JSON string. Half of a surrogate pair waits for the other. */
const STRING_PART = /^(?:[^"\\]+|\\u[dD][89abAB]\w\w\\u\w{4}|\\u(?![dD][89abAB])\w{4}|\\[^u])*/

/** Empty if the calls are broken or cut off, and undefined if this is no envelope of calls. */
export function callsInEnvelope(text: string, tools: Toolbox): WrittenCall[] | undefined {
  const start = CALLS_START.exec(text)?.[0]
  const cursor = new Cursor(text, start?.length)
  return start === undefined ? undefined : (cursor.attempt(() => jsonForm(cursor, tools, true)) ?? [])
}

/** Streams the text of {"answer": "..."}, and keeps any other envelope whole. */
export class EnvelopeReader {
  #held = ''
  #state: 'opening' | 'answer' | 'answered' | 'other' = 'opening'

  /** What was not an answer. */
  get rest(): string {
    return this.#state === 'answer' || this.#state === 'answered' ? '' : this.#held
  }

  feed(piece: string): string {
    this.#held += piece
    if (this.#state === 'opening') {
      const start = ANSWER_START.exec(this.#held.slice(0, LONGEST_START))?.[0]
      if (start) this.#state = 'answer'
      else if (this.#held.length > LONGEST_START) this.#state = 'other'
      this.#held = this.#held.slice(start?.length)
    }
    if (this.#state !== 'answer') return ''
    const part = STRING_PART.exec(this.#held)?.[0] ?? ''
    this.#held = this.#held.slice(part.length)
    if (this.#held.startsWith('"')) this.#state = 'answered'
    return String(tryParse(`"${part}"`) ?? part)
  }
}
