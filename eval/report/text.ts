import type { Summary } from '../summary.ts'
import { describeSuite, remarksOn, scoreTable, splitTables, type Table, timingTable, troubleTables } from './tables.ts'

export function textReport(summary: Summary): string {
  const labels = summary.runs.map(({ label }) => label)
  const scores = scoreTable(summary)
  const details = [...splitTables(summary), ...troubleTables(summary), timingTable(summary)]
  const everyRow = [['', ...labels], ...[scores, ...details].flatMap(({ title, rows }) => [[title], ...rows])]
  const widths = ['', ...labels].map((_, column) => Math.max(...everyRow.map((row) => row[column]?.length ?? 0)))
  const line = (cells: string[]) =>
    cells
      .map((cell, column) => cell.padEnd((widths[column] ?? 0) + (column ? 3 : 5)))
      .join('')
      .trimEnd()
  const block = ({ title, rows }: Table, heads: string[] = []) =>
    [line([title, ...heads]), ...rows.map(([name, ...cells]) => line([`  ${name}`, ...cells]))].join('\n')
  return [
    `${summary.suite.name}: ${describeSuite(summary)}\nIn brackets: the count, and the 95% confidence interval.`,
    block(scores, labels),
    remarksOn(summary).join('\n'),
    ...details.map((table) => block(table)),
  ].join('\n\n')
}
