import * as z from 'zod'
import { type Counts, end, FORMAT, failure, header, type Page, page } from './api/backup.ts'
import { Fault } from './faults.ts'
import { LineSplitter } from './lines.ts'

const MAX_LINE_CHARACTERS = 40_000_000
const laterLine = z.union([page, end, failure])

export const unusableBackup = (cause: string) => new Fault('bad_request', cause)

export const tooNewBackup = (detail: string) =>
  unusableBackup(`This backup is from a newer hearthgate (${detail}): upgrade the gateway.`)

/** Reads a backup's text, and throws at the first sign that it is not whole. Both backing up and restoring use it. */
export class BackupReader {
  readonly #splitter = new LineSplitter()
  readonly #counts = new Map<string, number>()
  #hasHeader = false
  #expected?: Counts
  /** The start of a line that was cut inside a string. */
  #begun = ''

  /** Returns the pages that `text` completes. */
  feed(text: string): Page[] {
    const pages: Page[] = []
    for (const part of this.#splitter.feed(text)) {
      const line = this.#rejoined(part)
      const found = line?.trim() && this.#read(line)
      if (found) pages.push(found)
    }
    if (this.#begun.length + this.#splitter.rest.length > MAX_LINE_CHARACTERS)
      throw unusableBackup('A line of the backup is too long.')
    return pages
  }

  /** Returns the rows by table. */
  finish(): Counts {
    // Its last line may lack a line break, and is no page.
    this.feed('\n')
    const expected = this.#expected
    if (!this.#hasHeader) throw unusableBackup('This is not a hearthgate backup.')
    if (!expected) throw unusableBackup('The backup is cut short.')
    for (const table of new Set([...Object.keys(expected), ...this.#counts.keys()]))
      if ((this.#counts.get(table) ?? 0) !== expected[table])
        throw unusableBackup(`The backup is damaged: rows of ${table} are lost or doubled.`)
    return expected
  }

  /** Version 0.1.0 wrote a line break in place of U+2028 or U+2029, and no JSON string can hold one otherwise. */
  #rejoined(part: string): string | undefined {
    const line = this.#begun ? `${this.#begun}\u2028${part}` : part
    const endsInString = this.#hasHeader && (this.#begun !== '') !== hasOddQuotes(part)
    this.#begun = endsInString ? line : ''
    return endsInString ? undefined : line
  }

  #read(text: string): Page | undefined {
    if (!this.#hasHeader) {
      const { format } = parse(header, text, 'This is not a hearthgate backup.')
      if (format > FORMAT) throw tooNewBackup(`format ${format}`)
      this.#hasHeader = true
      return undefined
    }
    const line = parse(laterLine, text, 'The backup is damaged.')
    if ('error' in line) throw unusableBackup(`The gateway broke the backup off: ${line.error}`)
    if (this.#expected) throw unusableBackup('The backup is damaged: it goes on after its end.')
    if ('end' in line) this.#expected = line.end
    else this.#counts.set(line.table, (this.#counts.get(line.table) ?? 0) + line.rows.length)
    return 'end' in line ? undefined : line
  }
}

function hasOddQuotes(text: string): boolean {
  let isOdd = false
  for (let at = 0; at < text.length; at++) {
    if (text[at] === '\\') at++
    else if (text[at] === '"') isOdd = !isOdd
  }
  return isOdd
}

function parse<T>(schema: z.ZodType<T>, text: string, complaint: string): T {
  try {
    return schema.parse(JSON.parse(text))
  } catch {
    throw unusableBackup(complaint)
  }
}
