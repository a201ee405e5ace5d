import { useState } from 'preact/hooks'
import type { Stats } from '../../shared/api/records.ts'
import type { GatewayStatus } from '../../shared/api/status.ts'
import { storageLabel, storageWarning, unmatchedWarning } from '../../shared/status-wording.ts'
import { number, t } from '../language.ts'
import { useApi } from '../ui/loading.ts'
import { Bars, Chart } from './chart.tsx'
import { personOf, time } from './table.tsx'

const SPANS = [
  ['day', 24],
  ['week', 168],
  ['month', 720],
] as const
const REFRESH_MS = 60_000

const percent = (share: number) => share.toLocaleString(t.locale, { style: 'percent' })

export function Overview({ status: { people, cloud, hosts, unmatched, storage } }: { status: GatewayStatus }) {
  const [hours, setHours] = useState(24)
  const stats = useApi<Stats>(`/admin/api/stats?hours=${hours}`, { everyMs: REFRESH_MS }).value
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
    ['local', number(whole.local)],
    ['cloud', number(whole.cloud)],
    ['left', number(whole.left)],
    ['failed', number(whole.failed)],
    ['firstToken', time(whole.medianFirstTokenMs)],
    ['cached', whole.cachedPercent === null ? '–' : percent(whole.cachedPercent / 100)],
    ['cap', cloud ? percent(cloud.tokensToday / cloud.tokensPerDay) : t('overview.noCloud')],
    ['storage', storage ? storageLabel(t, storage) : '–'],
  ] as const
  const warnings = [storageWarning(t, storage), ...(unmatched ?? []).map((each) => unmatchedWarning(t, each))]
  return (
    <>
      {warnings.map(
        (warning) =>
          warning && (
            <p key={warning} class="error">
              {t('overview.warning', { warning })}
            </p>
          ),
      )}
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
      <div class="grid">
        <Chart
          title={t('chart.answers')}
          times={times}
          format={number}
          series={[line(t('route.home'), '--home', 'local'), line(t('chart.cloud'), '--cloud', 'cloud')]}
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
