// What every format's parser finds in a document, before it is written as sections.

export type Block =
  | { kind: 'heading'; level: number; text: string }
  /** A list's item comes with its marker, and no blank line parts it from the next. */
  | { kind: 'paragraph' | 'item'; text: string }
  | { kind: 'table'; rows: string[][] }

export const oneLine = (text: string) => text.replace(/[ \t-\r\u0085\u2028\u2029]+/g, ' ').trim()

/** For a table's cell or a note, which have only one line. */
export const flatten = (blocks: Block[]): string =>
  blocks
    .map((block) => (block.kind === 'table' ? block.rows.map((row) => row.join(', ')).join('; ') : block.text))
    .join(' ')

export const listItem = (depth: number, marker: string, text: string): Block => ({
  kind: 'item',
  text: `${'  '.repeat(Math.max(0, Math.min(depth, 8)))}${marker} ${text}`,
})

const MAX_TITLE_ROWS = 5

/** A sheet's rows. Titles above the table become paragraphs, so that the first row is the real header. */
export function sheetBlocks(rows: string[][]): Block[] {
  const filled = rows.filter((row) => row.some((cell) => cell.trim()))
  const header = filled.findIndex((row) => row.some((cell, column) => column > 0 && cell.trim()))
  const titles = filled.splice(0, header <= MAX_TITLE_ROWS ? header : 0)
  return [
    ...titles.map(([title = '']): Block => ({ kind: 'paragraph', text: title.trim() })),
    { kind: 'table', rows: filled },
  ]
}
