import { useState } from 'preact/hooks'
import type { Stats } from '../../shared/api/records.ts'
import type { GatewayStatus } from '../../shared/api/status.ts'
import { storageLabel, storageWarning, unmatchedWarning } from '../../shared/wording.ts'
import { useApi } from '../ui/loading.ts'
import { Bars, Chart } from './chart.tsx'
import { personOf, time } from './table.tsx'

const SPANS = { Day: 24, Week: 168, Month: 720 }
const REFRESH_MS = 60_000

export function Overview({ status: { people, cloud, hosts, unmatched, storage } }: { status: GatewayStatus }) {
  const [hours, setHours] = useState(SPANS.Day)
  const stats = useApi<Stats>(`/admin/api/stats?hours=${hours}`, { everyMs: REFRESH_MS }).value
  if (!stats) return null
  const { whole, points } = stats
  const times = points.map(({ at }) => at)
  const line = (label: string, colour: string, field: keyof typeof whole) => ({
    label,
    colour,
    values: points.map((point) => point[field]),
  })
  const figures = {
    'Hosts online': `${hosts.filter(({ online }) => online).length} of ${hosts.length}`,
    'Answered at home': whole.local.toLocaleString(),
    'Answered in the cloud': whole.cloud.toLocaleString(),
    'Left the house': whole.left.toLocaleString(),
    Failed: whole.failed.toLocaleString(),
    'Usual first token': time(whole.medianFirstTokenMs),
    'Prompts read from the cache': whole.cachedPercent === null ? '–' : `${whole.cachedPercent}%`,
    "Today's cloud cap used": cloud ? `${Math.round((100 * cloud.tokensToday) / cloud.tokensPerDay)}%` : 'No cloud',
    Storage: storage ? storageLabel(storage) : '–',
  }
  return (
    <>
      {storageWarning(storage) && <p class="error">The {storageWarning(storage)}.</p>}
      {unmatched?.map((each) => (
        <p key={each.section + each.name} class="error">
          In the config, {unmatchedWarning(each)}.
        </p>
      ))}
      <div class="row">
        {Object.entries(SPANS).map(([label, span]) => (
          <button type="button" key={label} aria-pressed={span === hours} onClick={() => setHours(span)}>
            {label}
          </button>
        ))}
      </div>
      <dl class="figures">
        {Object.entries(figures).map(([label, figure]) => (
          <div key={label} class="card">
            <dt>{label}</dt>
            <dd>{figure}</dd>
          </div>
        ))}
      </dl>
      <div class="grid">
        <Chart
          title="Answers: home and cloud"
          times={times}
          format={String}
          series={[line('Home', '--home', 'local'), line('Cloud', '--cloud', 'cloud')]}
        />
        <Chart
          title="Time to the first token"
          times={times}
          format={time}
          series={[
            line('Median', '--text', 'medianFirstTokenMs'),
            line('95th percentile', '--faint', 'slowFirstTokenMs'),
          ]}
        />
        <Chart
          title="Tokens a second at home"
          times={times}
          format={String}
          series={[line('Home', '--home', 'tokensPerSecond')]}
        />
        <Bars
          title="Cloud tokens by person"
          empty="Nothing has gone to the cloud."
          rows={stats.cloudTokens.map(({ userId, tokens }) => ({ label: personOf(userId, people), value: tokens }))}
        />
        <Bars
          title="What the guard did, by model"
          empty="Nothing has needed repair."
          rows={stats.repairs.map(({ model, repair, count }) => ({
            label: `${model}: ${repair.replaceAll('_', ' ')}`,
            value: count,
          }))}
        />
      </div>
    </>
  )
}
