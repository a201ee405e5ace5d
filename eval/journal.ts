import { hash } from 'node:crypto'
import { appendFileSync, existsSync, readFileSync } from 'node:fs'
import { isObject, tryParse } from '../shared/json.ts'
import type { TrialReply } from './reply.ts'

export interface Entry {
  reply: TrialReply
  /** The first request of a sitting, which may have had to load the model and read the tools. */
  cold: boolean
}

/** Keeps each reply under a digest of its request. A run resumes by finding its replies here, and is graded anew. */
export class Journal {
  readonly #file: string
  readonly #entries = new Map<unknown, Entry>()

  constructor(file: string) {
    this.#file = file
    const text = existsSync(file) ? readFileSync(file, 'utf8') : ''
    // A run that was killed may leave half a line. That trial is asked again.
    if (text && !text.endsWith('\n')) appendFileSync(file, '\n')
    for (const line of text.split('\n').map((line) => tryParse(line)))
      if (isObject(line) && isObject(line.reply)) this.#entries.set(line.digest, line as unknown as Entry)
  }

  find(request: unknown): Entry | undefined {
    return this.#entries.get(digestOf(request))
  }

  add(request: unknown, entry: Entry): void {
    const digest = digestOf(request)
    appendFileSync(this.#file, `${JSON.stringify({ digest, ...entry })}\n`)
    this.#entries.set(digest, entry)
  }
}

const digestOf = (request: unknown) => hash('sha256', JSON.stringify(request), 'base64url')
