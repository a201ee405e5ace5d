import type { ComponentChildren } from 'preact'

export function Table({ heads, rows, empty }: { heads: string[]; rows: ComponentChildren[][]; empty: string }) {
  if (!rows.length) return <p class="muted">{empty}</p>
  return (
    <div class="scrolls">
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

export const time = (ms: number | null) =>
  ms === null ? '–' : ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`

export const moment = (at: number) =>
  new Date(at).toLocaleString(undefined, { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' })

/** `people` are names by id. */
export function personOf(identity: string, people: Record<string, string>): string {
  const [id = '', endUser] = identity.split('/')
  return `${people[id] ?? (id ? 'Removed' : 'hearthgate')}${endUser ? ` (${endUser})` : ''}`
}
