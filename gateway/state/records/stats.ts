import type { Figures, Stats } from '../../../shared/api/records.ts'
import { HOUR_MS, type Records } from './index.ts'
import { addTo, firstTokens, outcomesOf, rowsOf, sumOf, type Tally } from './tally.ts'

const MOST_POINTS = 60

/** What the dashboard draws, for the last so many hours. */
export function statsOf(records: Records, hours: number): Stats {
  const step = Math.ceil(hours / MOST_POINTS)
  const steps = Array.from({ length: Math.ceil(hours / step) }, (): Tally => ({}))
  const first = Math.floor(Date.now() / HOUR_MS) - steps.length * step + 1
  for (const { hour, tally } of records.since(first)) addTo(steps[Math.floor((hour - first) / step)] ?? {}, tally)
  const whole = steps.reduce(addTo, {})
  return {
    stepHours: step,
    points: steps.map((tally, index) => ({ at: (first + index * step) * HOUR_MS, ...figuresOf(tally) })),
    whole: figuresOf(whole),
    cloudTokens: rowsOf(whole, 'cloud_tokens').map(({ labels: [userId = ''], value }) => ({ userId, tokens: value })),
    repairs: rowsOf(whole, 'repairs').map(({ labels: [model = '', repair = ''], value }) => ({
      model,
      repair,
      count: value,
    })),
  }
}

function figuresOf(tally: Tally): Figures {
  const timedMs = sumOf(rowsOf(tally, 'timed_ms'))
  const cached = sumOf(rowsOf(tally, 'cached_tokens'))
  const read = cached + sumOf(rowsOf(tally, 'fresh_tokens'))
  return {
    ...outcomesOf(tally),
    cachedPercent: read ? Math.round((100 * cached) / read) : null,
    left: sumOf(rowsOf(tally, 'left')),
    medianFirstTokenMs: quantile(tally, 0.5),
    slowFirstTokenMs: quantile(tally, 0.95),
    tokensPerSecond: timedMs ? Math.round((10_000 * sumOf(rowsOf(tally, 'timed_tokens'))) / timedMs) / 10 : null,
  }
}

/** Interpolated within its bucket, as Prometheus does it. */
function quantile(tally: Tally, share: number): number | null {
  const buckets = firstTokens(tally)
  const rank = (buckets.at(-1)?.within ?? 0) * share
  const index = buckets.findIndex(({ within }) => within >= rank)
  const [below = { bound: 0, within: 0 }, bucket] = [buckets[index - 1], buckets[index]]
  if (!rank || !bucket) return null
  if (bucket.bound === Infinity) return below.bound
  return Math.round(
    below.bound + ((bucket.bound - below.bound) * (rank - below.within)) / (bucket.within - below.within),
  )
}
