import { Cursor, MORE } from './cursor.ts'

const THOUGHTS: Record<string, string> = {
  '<think>': '</think>',
  '<thinking>': '</thinking>',
  '<seed:think>': '</seed:think>',
  '[THINK]': '[/THINK]',
  '<|channel|>analysis<|message|>': '<|end|>',
  '<|channel>thought': '<channel|>',
}
const OPENERS = Object.keys(THOUGHTS)
const ANSWER_HEADERS = ['<|start|>assistant<|channel|>final<|message|>', '<|channel|>final<|message|>', '</think>']
const LONGEST_OPENING = 256

/** Splits off the reasoning that an engine left at the start of a reply's text. */
export class ReasoningSplitter {
  #held = ''
  #closer?: string
  #thought = false
  #answering = false

  feed(piece: string, ended = false): { reasoning: string; text: string } {
    if (this.#answering) return { reasoning: '', text: piece }
    this.#held += piece
    let reasoning = ''
    for (;;) {
      if (this.#closer) reasoning += this.#think(this.#closer, ended)
      if (this.#closer || !this.#begin(ended)) return { reasoning, text: '' }
      if (this.#answering) return { reasoning, text: this.#held }
    }
  }

  #think(closer: string, ended: boolean): string {
    const held = this.#held
    const found = held.indexOf(closer)
    let end = found
    if (found < 0) {
      const tail = held.lastIndexOf(closer.charAt(0))
      end = !ended && tail >= 0 && closer.startsWith(held.slice(tail)) ? tail : held.length
    } else this.#closer = undefined
    this.#held = held.slice(found < 0 ? end : end + closer.length)
    return held.slice(0, end)
  }

  /** Returns false while it can't yet tell a thought from the answer. */
  #begin(ended: boolean): boolean {
    const cursor = new Cursor(this.#held.slice(0, LONGEST_OPENING), 0, ended || this.#held.length >= LONGEST_OPENING)
    try {
      cursor.skipSpace()
      this.#closer = THOUGHTS[cursor.eat(...OPENERS) ?? '']
      if (this.#closer ?? cursor.eat(...ANSWER_HEADERS)) this.#thought = true
    } catch (signal) {
      if (signal === MORE) return false
      throw signal
    }
    if (this.#thought) this.#held = this.#held.slice(cursor.at)
    this.#answering = !this.#closer
    return true
  }
}
