import type { ComponentChildren } from 'preact'
import { useState } from 'preact/hooks'
import { type LogPage, outcomeOf, type RequestRecord, type ToolRunView } from '../../shared/api/records.ts'
import type { GatewayStatus } from '../../shared/api/status.ts'
import { routeLabel } from '../../shared/wording.ts'
import { moment, t } from '../language.ts'
import { useApi } from '../ui/loading.ts'
import { CHART_REFRESH_MS } from './refresh.ts'
import { personOf, Table, time } from './table.tsx'

const FILTERS = [
  ['log.all', ''],
  ['figure.left', 'only=cloud&'],
  ['figure.failed', 'outcome=failed&'],
  ['figure.refused', 'outcome=refused&'],
  ['figure.stopped', 'outcome=stopped&'],
] as const

/** `path` ends where another query field can follow. */
function Log<Row>({ path, heads, cells }: { path: string; heads: string[]; cells(row: Row): ComponentChildren[] }) {
  const [before, setBefore] = useState<number | null>(null)
  const { value, reload } = useApi<LogPage<Row>>(path + (before ? `before=${before}` : ''), {
    everyMs: before ? undefined : CHART_REFRESH_MS,
  })
  if (!value) return null
  return (
    <section class="card">
      <Table heads={heads} rows={value.data.map(cells)} empty={t('log.empty')} />
      <div class="row">
        <button type="button" onClick={() => (before ? setBefore(null) : reload())}>
          {t('log.newest')}
        </button>
        <button type="button" disabled={!value.next} onClick={() => setBefore(value.next)}>
          {t('log.older')}
        </button>
      </div>
    </section>
  )
}

function Result({ record }: { record: RequestRecord }) {
  if (record.totalMs === null) return t('log.notEnded')
  const outcome = outcomeOf(record)
  const isBad = outcome === 'failed' || outcome === 'refused'
  return (
    <span class={isBad ? 'error' : undefined}>
      {t(`result.${outcome}`)}
      {isBad && <small>{record.fault}</small>}
    </span>
  )
}

export function Requests({ status: { people } }: { status: GatewayStatus }) {
  const [filter, setFilter] = useState('')
  const cells = (record: RequestRecord) => [
    moment(record.at),
    <Result key="result" record={record} />,
    personOf(record.identity, people),
    record.model,
    record.api,
    routeLabel(t, record) ?? '–',
    [...new Set(record.departures?.map(({ provider }) => provider))].join(', '),
    ...[record.queueMs, record.firstTokenMs, record.totalMs].map(time),
    `${record.promptTokens} + ${record.completionTokens}`,
    record.repairs.join(', '),
  ]
  return (
    <>
      <div class="row">
        {FILTERS.map(([label, query]) => (
          <button type="button" key={label} aria-pressed={query === filter} onClick={() => setFilter(query)}>
            {t(label)}
          </button>
        ))}
      </div>
      <Log
        key={filter}
        path={`/admin/api/requests?${filter}`}
        cells={cells}
        heads={[
          t('head.when'),
          t('head.result'),
          t('head.who'),
          t('head.model'),
          t('head.api'),
          t('head.route'),
          t('head.sentTo'),
          t('head.queue'),
          t('head.firstToken'),
          t('head.took'),
          t('head.tokens'),
          t('head.guard'),
        ]}
      />
    </>
  )
}

export const ToolRuns = () => (
  <Log<ToolRunView>
    path="/admin/api/tool-runs?"
    heads={[
      t('head.when'),
      t('head.result'),
      t('head.who'),
      t('head.assistant'),
      t('head.tool'),
      t('head.target'),
      t('head.consent'),
      t('head.took'),
      t('head.arguments'),
    ]}
    cells={(run) => [
      moment(run.at),
      t(`run.${run.outcome}`),
      run.endUser ? `${run.person} (${run.endUser})` : run.person,
      run.assistant,
      `${run.server}/${run.tool}`,
      run.target,
      t(`consent.${run.consent}`),
      time(run.ms),
      run.arguments,
    ]}
  />
)
