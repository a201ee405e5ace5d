import { useState } from 'preact/hooks'
import { OUTCOMES, type Stats } from '../../shared/api/records.ts'
import type { GatewayStatus } from '../../shared/api/status.ts'
import { storageLabel } from '../../shared/status-wording.ts'
import { number, t } from '../language.ts'
import { useApi } from '../ui/loading.ts'
import { Bars, Chart } from './chart.tsx'
import { Checklist } from './checklist.tsx'
import { CHART_REFRESH_MS } from './refresh.ts'
import { Spending } from './spending.tsx'
import { personOf, time } from './table.tsx'

const SPANS = [
  ['day', 24],
  ['week', 168],
  ['month', 720],
] as const

const percent = (share: number) => share.toLocaleString(t.locale, { style: 'percent' })

export function Overview({ status }: { status: GatewayStatus }) {
  const { people, hosts, storage } = status
  const [hours, setHours] = useState(24)
  const stats = useApi<Stats>(`/admin/api/stats?hours=${hours}`, { everyMs: CHART_REFRESH_MS }).value
  if (!stats) return null
  const { whole, points } = stats
  const times = points.map(({ at }) => at)
  const line = (label: string, colour: string, field: keyof typeof whole) => ({
    label,
    colour,
    values: points.map((point) => point[field]),
  })
  const figures = [
    ['hostsOnline', t('common.partOf', { part: hosts.filter(({ online }) => online).length, whole: hosts.length })],
    ...([...OUTCOMES, 'left'] as const).map((name) => [name, number(whole[name])] as const),
    ['firstToken', time(whole.medianFirstTokenMs)],
    ['cached', whole.cachedPercent === null ? '–' : percent(whole.cachedPercent / 100)],
    ['storage', storage ? storageLabel(t, storage) : '–'],
  ] as const
  return (
    <>
      <Checklist status={status} />
      <div class="row">
        {SPANS.map(([label, span]) => (
          <button type="button" key={label} aria-pressed={span === hours} onClick={() => setHours(span)}>
            {t(`span.${label}`)}
          </button>
        ))}
      </div>
      <dl class="figures">
        {figures.map(([label, figure]) => (
          <div key={label} class="card">
            <dt>{t(`figure.${label}`)}</dt>
            <dd>{figure}</dd>
          </div>
        ))}
      </dl>
      <Spending status={status} />
      <div class="grid">
        <Chart
          title={t('chart.answers')}
          times={times}
          format={number}
          series={[
            line(t('route.home'), '--home', 'local'),
            line(t('chart.cloud'), '--cloud', 'cloud'),
            line(t('result.failed'), '--text', 'failed'),
          ]}
        />
        <Chart
          title={t('chart.firstToken')}
          times={times}
          format={time}
          series={[
            line(t('chart.median'), '--text', 'medianFirstTokenMs'),
            line(t('chart.slow'), '--faint', 'slowFirstTokenMs'),
          ]}
        />
        <Chart
          title={t('chart.speed')}
          times={times}
          format={number}
          series={[line(t('route.home'), '--home', 'tokensPerSecond')]}
        />
        <Bars
          title={t('chart.cloudTokens')}
          empty={t('chart.noCloudTokens')}
          rows={stats.cloudTokens.map(({ userId, tokens }) => ({ label: personOf(userId, people), value: tokens }))}
        />
        <Bars
          title={t('chart.repairs')}
          empty={t('chart.noRepairs')}
          rows={stats.repairs.map(({ model, repair, count }) => ({
            label: `${model}: ${repair.replaceAll('_', ' ')}`,
            value: count,
          }))}
        />
      </div>
    </>
  )
}
