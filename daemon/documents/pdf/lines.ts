// Joins runs into lines, in the order in which the page draws them, which keeps columns of text apart.
import { tidy } from './characters.ts'
import type { Run } from './runs.ts'

export interface Cell {
  text: string
  start: number
  end: number
}

export interface Line extends Cell {
  /** What wide gaps or a table's tags part it into. */
  cells: Cell[]
  isTaggedRow: boolean
  baseline: number
  /** Of most of its characters. */
  size: number
}

// Gaps are in ems.
const WORD_GAP = 0.15
const CELL_GAP = 1.2
/** A longer row is a table that lays out the page. */
const MAX_ROW_CHARACTERS = 1500
const KANA = /^[\u3041-\u30ff ]+$/
const LIST_MARKER = /^(?:[^\p{L}\p{N}]|\(?[\p{L}\p{N}]{1,3}[.)])$/u

const onOneLine = (a: Run, b: Run) => Math.abs(a.baseline - b.baseline) < 0.6 * Math.max(a.size, b.size)
const gapBetween = (a: Run, b: Run) => Math.max(b.start - a.end, a.start - b.end) / Math.max(a.size, b.size)
/** A power or a footnote's number, which must not become one more digit. */
const isRaisedFigure = (before: Run, run: Run) =>
  run.size < before.size && before.baseline - run.baseline > before.size / 5 && /^[-−]?\d/.test(run.text)
const lengthOf = (runs: Run[]) => runs.reduce((sum, { text }) => sum + text.length, 0)

/** Cuts a list wherever two neighbours don't belong together. */
export function groups<T>(list: T[], together: (before: T, next: T, group: T[]) => boolean): T[][] {
  const found: T[][] = []
  for (const each of list) {
    const group = found.at(-1)
    if (group && together(group.at(-1) as T, each, group)) group.push(each)
    else found.push([each])
  }
  return found
}

export function commonestSize(texts: { text: string; size: number }[]) {
  const counts = new Map<number, number>()
  for (const { text, size } of texts) counts.set(size, (counts.get(size) ?? 0) + text.length)
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? 0
}

function cellOf(runs: Run[]): Cell {
  const cell = { text: '', start: Infinity, end: -Infinity }
  for (const [index, run] of runs.entries()) {
    const before = runs[index - 1]
    const hasSpace = before && (run.followsSpace || !onOneLine(before, run) || gapBetween(before, run) > WORD_GAP)
    cell.text += (hasSpace ? ' ' : before && isRaisedFigure(before, run) ? '^' : '') + run.text
    cell.start = Math.min(cell.start, run.start)
    cell.end = Math.max(cell.end, run.end)
  }
  return { ...cell, text: tidy(cell.text) }
}

/** Arabic and Hebrew are drawn from the left like everything else, and read from the right. */
function inReadingOrder(runs: Run[]): Run[] {
  const letters = runs.filter(({ text }) => /\p{L}/u.test(text))
  if (2 * lengthOf(letters.filter((run) => run.isRightToLeft)) <= lengthOf(letters)) return runs
  return runs.map((run) => ({ ...run, followsSpace: false })).sort((a, b) => b.start - a.start)
}

function lineOf(cells: Run[][], isTaggedRow: boolean): Line {
  const runs = cells.flat()
  const size = commonestSize(runs)
  const baseline = runs.find((run) => run.size === size)?.baseline ?? 0
  return { ...cellOf(runs), cells: cells.map(cellOf), isTaggedRow, baseline, size }
}

function untaggedLine(runs: Run[]) {
  const together = (before: Run, next: Run, cell: Run[]) =>
    gapBetween(before, next) < CELL_GAP || (cell.length === 1 && before === runs[0] && LIST_MARKER.test(before.text))
  return lineOf(groups(inReadingOrder(runs), together), false)
}

/** Japanese puts small kana just over a word to give its reading. Left in, they would cut the sentence in three. */
function withoutReadings(runs: Run[]): Run[] {
  const parts = groups(runs, (a, b) => a.size === b.size && onOneLine(a, b))
  const standsOver = (reading: Run, word?: Run) =>
    word && word.size > 1.5 * reading.size && Math.abs((word.baseline - reading.baseline) / word.size - 1) < 0.4
  const isReading = (part: Run[], index: number) =>
    part.every(
      (run) =>
        KANA.test(run.text) && (standsOver(run, parts[index - 1]?.at(-1)) || standsOver(run, parts[index + 1]?.[0])),
    )
  return parts.filter((part, index) => !isReading(part, index)).flat()
}

export function linesOf(runs: Run[]): Line[] {
  return groups(withoutReadings(runs), (a, b) => a.row === b.row).flatMap((part) => {
    if (!part[0]?.row || lengthOf(part) > MAX_ROW_CHARACTERS) return groups(part, onOneLine).map(untaggedLine)
    // Only the tags can tell that the lines of a wrapped cell belong to one row.
    const cells = groups(part, (a, b) => a.cell === b.cell)
    return lineOf(
      cells.map((cell) => groups(cell, onOneLine).flatMap(inReadingOrder)),
      true,
    )
  })
}
