// Without tags, a row with a wrapped cell arrives as several lines. They are put together by the columns of the row above.
import { tidy } from './characters.ts'
import type { Cell, Line } from './lines.ts'

const MAX_ROW_LINES = 30
/** In ems, from one line of a cell to the next. */
const MAX_LEADING = 1.7

function columnOf({ start, end }: Cell, columns: Cell[]) {
  const gaps = columns.map((column) => Math.max(0, column.start - end, start - column.end))
  // Text that lies across two columns is not in the table.
  return gaps.filter((gap) => gap === 0).length > 1 ? undefined : gaps.indexOf(Math.min(...gaps))
}

/** The cells of the row that starts with the first of these lines, and how many lines it takes. */
function firstRow(lines: Line[], columns: Cell[]) {
  const cells = new Map<number, Cell>()
  let [count, column, bottom] = [0, -1, -Infinity]
  for (const line of lines) {
    const places = line.cells.map((cell) => columnOf(cell, columns) ?? -1)
    if (line.isTaggedRow || places.includes(-1) || new Set(places).size < places.length) break
    const [first = 0, before] = [places[0], lines[count - 1]]
    if (before) {
      const advance = (line.baseline - before.baseline) / line.size
      // Figures don't wrap, so one under another is a total.
      const wraps =
        first === column && advance > 0 && advance < MAX_LEADING && /\p{L}/u.test(cells.get(column)?.text ?? '')
      const standsBeside = first > column && line.baseline < bottom + line.size / 2
      if (!standsBeside && !(wraps && line.cells.length === 1)) break
    }
    for (const [index, cell] of line.cells.entries()) {
      column = places[index] ?? 0
      const above = cells.get(column)
      cells.set(column, above ? { ...above, text: tidy(`${above.text} ${cell.text}`) } : cell)
    }
    bottom = Math.max(bottom, line.baseline)
    count++
  }
  return { cells: [...cells.values()], count }
}

export function withWrappedRows(lines: Line[]): Line[] {
  const joined: Line[] = []
  let columns: Cell[] = []
  for (let index = 0; index < lines.length; index++) {
    let line = lines[index] as Line
    const row = columns.length > 1 ? firstRow(lines.slice(index, index + MAX_ROW_LINES), columns) : undefined
    if (row && row.count > 1 && row.cells.length > 1) {
      line = { ...line, cells: row.cells, text: row.cells.map(({ text }) => text).join(' ') }
      index += row.count - 1
    } else if (line.cells.length === 1 || line.cells.length > columns.length) columns = line.cells
    joined.push(line)
  }
  return joined
}
