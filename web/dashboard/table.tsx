import type { ComponentChildren } from 'preact'
import { t } from '../language.ts'

export function Table({ heads, rows, empty }: { heads: string[]; rows: ComponentChildren[][]; empty: string }) {
  if (!rows.length) return <p class="muted">{empty}</p>
  return (
    <div class="scrolls" tabIndex={0}>
      <table class="data">
        <thead>
          <tr>
            {heads.map((head) => (
              <th key={head} scope="col">
                {head}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells, row) => (
            <tr key={row}>
              {cells.map((cell, column) => (
                <td key={column}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  )
}

const inUnit = (value: number, unit: string, maximumFractionDigits: number) =>
  value.toLocaleString(t.locale, { style: 'unit', unit, maximumFractionDigits })

export const time = (ms: number | null) =>
  ms === null ? '–' : ms < 1000 ? inUnit(ms, 'millisecond', 0) : inUnit(ms / 1000, 'second', 1)

/** `people` are names by id. */
export function personOf(identity: string, people: Record<string, string>): string {
  const [id = '', endUser] = identity.split('/')
  return `${people[id] ?? (id ? t('people.removed') : 'hearthgate')}${endUser ? ` (${endUser})` : ''}`
}
