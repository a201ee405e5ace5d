// Writes blocks as sections, and stops a parser as soon as there is too much text.
import { type DocumentText, MAX_TEXT_CHARACTERS, type Section } from '../../shared/documents.ts'
import { type Block, oneLine } from './blocks.ts'
import { textTooLong } from './refusals.ts'

/** Each section repeats the headings above it, so they have to be short. */
const MAX_TITLE_CHARACTERS = 200
/** One stray cell far to the right must not lengthen every row. */
const MAX_PADDED_COLUMNS = 100

export class SectionWriter {
  readonly #sections: Section[] = []
  #headings: { level: number; title: string }[] = []
  #page?: number
  #open?: Section
  #lastKind?: Block['kind']
  #characters = 0

  startPage(page: number) {
    this.#page = page
    this.#open = undefined
  }

  /** Starts a section under this heading, without writing its line. */
  startHeading(level: number, title: string) {
    this.#headings = this.#headings.filter((above) => above.level < level)
    if (title) this.#headings.push({ level, title: title.slice(0, MAX_TITLE_CHARACTERS).toWellFormed() })
    this.#open = undefined
  }

  add(blocks: Block[]) {
    for (const block of blocks) {
      if (block.kind === 'table') this.#addTable(block.rows)
      else if (!block.text.trim()) continue
      else if (block.kind === 'heading') this.#addHeading(Math.min(block.level, 6), oneLine(block.text))
      else this.write(block.text, block.kind === 'item' && this.#lastKind === 'item' ? '\n' : '\n\n')
      this.#lastKind = block.kind
    }
  }

  /** Adds text as it is. The separator goes before it, unless it starts a section. */
  write(text: string, separator = '') {
    const added = this.#open ? separator + text : text
    this.#characters += added.length
    if (this.#characters > MAX_TEXT_CHARACTERS) throw textTooLong()
    if (!this.#open) {
      const heading = this.#headings.map(({ title }) => title).join(' > ')
      this.#open = { text: '', ...(this.#page && { page: this.#page }), ...(heading && { heading }) }
      this.#sections.push(this.#open)
    }
    this.#open.text += added
  }

  finish(unreadPages: number[] = []): DocumentText {
    const sections = this.#sections.filter(({ text }) => text.trim())
    return unreadPages.length > 0 ? { sections, unreadPages } : { sections }
  }

  #addHeading(level: number, title: string) {
    this.startHeading(level, title)
    this.write(`${'#'.repeat(level)} ${title}`)
  }

  #addTable(rows: string[][]) {
    const filledWidth = (row: string[]) => row.findLastIndex((cell) => cell?.trim()) + 1
    const widest = rows.reduce((most, row) => Math.max(most, filledWidth(row)), 0)
    let separator = '\n\n'
    for (const row of rows) {
      if (filledWidth(row) === 0) continue
      const length = Math.max(filledWidth(row), Math.min(widest, MAX_PADDED_COLUMNS))
      const cells = Array.from({ length }, (_, column) => oneLine(row[column] ?? '').replaceAll('|', '\\|'))
      this.write(`| ${cells.join(' | ')} |`, separator)
      separator = '\n'
    }
  }
}

export function documentOf(blocks: Block[]): DocumentText {
  const writer = new SectionWriter()
  writer.add(blocks)
  return writer.finish()
}
