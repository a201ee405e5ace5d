import { type Block, flatten } from '../blocks.ts'

/** The most that HTML allows. */
const MAX_COLUMN_SPAN = 1000

/** Places a table's cells in their columns, past those that span from the left or from above. */
export class HtmlTable {
  readonly #rows: Block[][][] = []
  /** For each column, the number of the last row that a cell from above reaches. */
  readonly #takenUntil: number[] = []
  #column = 0

  startRow() {
    this.#rows.push([])
    this.#column = 0
  }

  addCell(blocks: Block[], { colspan, rowspan }: Record<string, string>) {
    if (this.#rows.length === 0) this.startRow()
    const row = this.#rows.at(-1) ?? []
    while ((this.#takenUntil[this.#column] ?? 0) >= this.#rows.length) this.#column++
    row[this.#column] = blocks
    const end = this.#column + Math.max(1, Math.min(Number(colspan) || 1, MAX_COLUMN_SPAN))
    while (this.#column < end) this.#takenUntil[this.#column++] = this.#rows.length + (Number(rowspan) || 1) - 1
  }

  /** A table that only lays out a page gives up its content, which would otherwise become one endless row. */
  blocks(role?: string): Block[] {
    const content = this.#rows.flat(2)
    const hasStructure = this.#rows.some((row) =>
      row.some((cell) => cell.length > 1 && cell.some(({ kind }) => kind === 'heading' || kind === 'table')),
    )
    const isWrapper = this.#rows.length === 1 && content.some(({ kind }) => kind !== 'paragraph')
    if (role === 'presentation' || hasStructure || isWrapper) return content
    return [{ kind: 'table', rows: this.#rows.map((row) => row.map(flatten)) }]
  }
}
