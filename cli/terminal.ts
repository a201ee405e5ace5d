/** Makes text from users, models or tools safe to print: control characters could drive the terminal. */
export const printable = (text: string) => text.replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '\ufffd')

export async function confirm(message: string, initialValue: boolean): Promise<boolean> {
  const prompts = await import('@clack/prompts')
  return (await prompts.confirm({ message, initialValue })) === true
}

/** Rows in columns, with the first row as their heads. */
export function table(rows: unknown[][]): string {
  const cells = rows.map((row) => row.map((cell) => printable(String(cell ?? '')).replace(/\s/g, ' ')))
  const widthOf = (column: number) => Math.max(...cells.map((row) => row[column]?.length ?? 0))
  const widths = cells[0]?.map((_, column) => widthOf(column)) ?? []
  const line = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')
  return cells.map((row) => line(row).trimEnd()).join('\n')
}
