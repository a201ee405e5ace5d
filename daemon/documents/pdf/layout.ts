// Finds a page's paragraphs, headings and tables in its lines.
import type { Block } from '../blocks.ts'
import { needsNoSpace } from './characters.ts'
import { type Cell, commonestSize, groups, type Line } from './lines.ts'

/** How much larger than the body's type a heading's is. */
const HEADING_SCALE = 1.15
const MAX_HEADING_CHARACTERS = 200
/** How much further apart than usual two lines are at a paragraph's end. */
const PARAGRAPH_SCALE = 1.2
/** In ems. A shorter line has not run into the margin. */
const MIN_WRAPPED_LENGTH = 18

const isRow = (line: Line) => line.isTaggedRow || line.cells.length > 1
const advance = (before: Line, next: Line) => (next.baseline - before.baseline) / next.size

/** A row with fewer cells than the fullest has empty ones, and its cells go to the columns that they lie nearest. */
function tableOf(lines: Line[]): Block {
  const columns = lines.reduce<Cell[]>((most, { cells }) => (cells.length > most.length ? cells : most), [])
  const rows = lines.map(({ cells }) => {
    const row: string[] = []
    for (const [index, { text, start, end }] of cells.entries()) {
      const free = columns.slice(row.length, columns.length - cells.length + index + 1)
      const gaps = free.map((column) => Math.max(0, column.start - end, start - column.end))
      row[row.length + gaps.indexOf(Math.min(...gaps))] = text
    }
    return row
  })
  return { kind: 'table', rows }
}

/** Vertical text is often drawn a character or two at a time, each on a line of its own. */
const isVertical = (before: Line, next: Line) =>
  before.size === next.size && before.text.length <= 2 && next.text.length <= 2 && needsNoSpace(before.text, next.text)

/** Japanese wraps in the middle of words, so a line that reaches the margin runs on into the next. */
function joined(lines: Line[]) {
  const margin = lines.reduce((most, { end }) => Math.max(most, end), -Infinity)
  const isFull = ({ start, end, size }: Line) => end > margin - 2 * size && end - start > MIN_WRAPPED_LENGTH * size
  const continues = (before: Line, next: Line) =>
    isVertical(before, next) || (isFull(before) && needsNoSpace(before.text, next.text))
  return groups(lines, continues)
    .map((group) => group.map(({ text }) => text).join(''))
    .join('\n')
}

export class Layout {
  /** The sizes of type that headings have, from the largest. */
  readonly #headingSizes: number[]
  /** From one line of a paragraph to the next, in ems. */
  readonly #leading: number

  /** It takes every page, since a title page alone doesn't show what ordinary text looks like. */
  constructor(pages: Line[][]) {
    const lines = pages.flat()
    const prose = lines.filter((line) => !isRow(line))
    const bodySize = commonestSize(prose)
    const larger = prose.map(({ size }) => size).filter((size) => size >= bodySize * HEADING_SCALE)
    this.#headingSizes = [...new Set(larger)].sort((a, b) => b - a)
    const isBody = ({ size, text }: Line) => size === bodySize && text.length > 1
    const advances = lines
      .map((line, index) => (isBody(line) ? advance(lines[index - 1] ?? line, line) : 0))
      .filter((each) => each > 0.9)
      .sort((a, b) => a - b)
    this.#leading = Math.min(advances[Math.floor(advances.length / 10)] ?? 1.2, 2.4)
  }

  blocksOf(lines: Line[]): Block[] {
    // One line with a wide gap is no table.
    const parts = groups(lines, (a, b) => isRow(a) === isRow(b) && a.isTaggedRow === b.isTaggedRow)
    const isTable = ([first, second]: Line[]) => first !== undefined && isRow(first) && (first.isTaggedRow || !!second)
    return groups(parts, (a, b) => !isTable(a) && !isTable(b)).flatMap((group) =>
      isTable(group[0] ?? []) ? tableOf(group.flat()) : this.#prose(group.flat()),
    )
  }

  #prose(lines: Line[]): Block[] {
    const together = (a: Line, b: Line) =>
      isVertical(a, b) ||
      (a.size === b.size && advance(a, b) > 0 && advance(a, b) < Math.max(this.#leading, 1.2) * PARAGRAPH_SCALE)
    return groups(lines, together).map((paragraph) => {
      const text = joined(paragraph)
      const level = this.#headingSizes.indexOf(paragraph[0]?.size ?? 0) + 1
      const isHeading = level > 0 && text.length > 1 && text.length <= MAX_HEADING_CHARACTERS && /\p{L}/u.test(text)
      return isHeading ? { kind: 'heading', level, text } : { kind: 'paragraph', text }
    })
  }
}
