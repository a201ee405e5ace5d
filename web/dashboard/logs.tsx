import type { ComponentChildren } from 'preact'
import { useState } from 'preact/hooks'
import type { LogPage, RequestRecord, ToolRunView } from '../../shared/api/records.ts'
import type { GatewayStatus } from '../../shared/api/status.ts'
import { routeLabel } from '../../shared/wording.ts'
import { useApi } from '../ui/loading.ts'
import { moment, personOf, Table, time } from './table.tsx'

const FILTERS = { All: '', 'Left the house': 'only=cloud&', Failed: 'only=failed&' }

/** `path` ends where another query field can follow. */
function Log<Row>({ path, heads, cells }: { path: string; heads: string[]; cells(row: Row): ComponentChildren[] }) {
  const [before, setBefore] = useState<number | null>(null)
  const { value, reload } = useApi<LogPage<Row>>(path + (before ? `before=${before}` : ''))
  if (!value) return null
  return (
    <section class="card">
      <Table heads={heads} rows={value.data.map(cells)} empty="Nothing here." />
      <div class="row">
        <button type="button" onClick={() => (before ? setBefore(null) : reload())}>
          Newest
        </button>
        <button type="button" disabled={!value.next} onClick={() => setBefore(value.next)}>
          Older
        </button>
      </div>
    </section>
  )
}

export function Requests({ status: { people } }: { status: GatewayStatus }) {
  const [filter, setFilter] = useState('')
  const cells = (record: RequestRecord) => [
    moment(record.at),
    personOf(record.identity, people),
    record.model,
    record.api,
    routeLabel(record) ?? '–',
    [...new Set(record.departures?.map(({ provider }) => provider))].join(', '),
    record.fault ? <span class="badge bad">{record.fault}</span> : record.totalMs === null ? 'not ended' : 'ok',
    ...[record.queueMs, record.firstTokenMs, record.totalMs].map(time),
    `${record.promptTokens} + ${record.completionTokens}`,
    record.repairs.join(', '),
  ]
  return (
    <>
      <div class="row">
        {Object.entries(FILTERS).map(([label, query]) => (
          <button type="button" key={label} aria-pressed={query === filter} onClick={() => setFilter(query)}>
            {label}
          </button>
        ))}
      </div>
      <Log
        key={filter}
        path={`/admin/api/requests?${filter}`}
        cells={cells}
        heads={[
          'When',
          'Who',
          'Model',
          'API',
          'Route',
          'Sent to',
          'Result',
          'Queue',
          'First token',
          'Total',
          'Tokens',
          'Guard',
        ]}
      />
    </>
  )
}

export const ToolRuns = () => (
  <Log<ToolRunView>
    path="/admin/api/tool-runs?"
    heads={['When', 'Who', 'Assistant', 'Tool', 'Target', 'Consent', 'Outcome', 'Took', 'Arguments of writes']}
    cells={(run) => [
      moment(run.at),
      run.endUser ? `${run.person} (${run.endUser})` : run.person,
      run.assistant,
      `${run.server}/${run.tool}`,
      run.target,
      run.consent.replace('_', ' '),
      run.outcome.replace('_', ' '),
      time(run.ms),
      run.arguments,
    ]}
  />
)
