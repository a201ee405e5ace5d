import { OUTCOMES, type Outcome, outcomeOf, type RequestRecord } from '../../../shared/api/records.ts'

/** Upper bounds of the first-token histogram, in milliseconds. One more bucket takes the rest. */
const BUCKETS = [10, 25, 50, 100, 175, 250, 375, 500, 750, 1000, 1500, 2500, 4000, 6000, 10_000, 20_000, 60_000]
/** Shorter answers are mostly overhead. */
const SHORTEST_TIMED = 8

/** Sums by name and labels. A key is a JSON list, such as ["repairs", MODEL, CODE]. */
export type Tally = Record<string, number>

export function addTo(tally: Tally, other: Tally): Tally {
  for (const key in other) tally[key] = (tally[key] ?? 0) + (other[key] ?? 0)
  return tally
}

export function count(tally: Tally, record: RequestRecord): void {
  const { model, kind, route, fault, firstTokenMs, completionTokens } = record
  const add = (amount: number, ...labels: string[]) => {
    if (!amount) return
    const key = JSON.stringify(labels)
    tally[key] = (tally[key] ?? 0) + amount
  }
  if (record.refused) add(1, 'refusals', kind, fault ?? '')
  else add(1, 'requests', model, kind, route ?? 'none', fault ?? 'ok')
  add(record.promptTokens, 'tokens', model, 'prompt')
  add(completionTokens, 'tokens', model, 'completion')
  if (record.cachedTokens !== undefined) {
    add(record.cachedTokens, 'cached_tokens')
    add(record.promptTokens - record.cachedTokens, 'fresh_tokens')
  }
  if (record.departures?.length) add(1, 'left')
  for (const { provider, cost = 0 } of record.departures ?? []) {
    add(1, 'departures', provider)
    add(cost, 'cloud_cost', provider, record.userId)
  }
  add(record.cloudTokens, 'cloud_tokens', record.userId)
  for (const repair of record.repairs) add(1, 'repairs', model, repair)
  if (firstTokenMs === null || kind !== 'chat') return
  add(1, 'first_token', String(BUCKETS.find((bound) => firstTokenMs <= bound) ?? Infinity))
  add(firstTokenMs, 'first_token_ms')
  const writingMs = (record.totalMs ?? 0) - firstTokenMs
  if (route !== 'local' || fault || completionTokens < SHORTEST_TIMED || writingMs < 100) return
  add(completionTokens - 1, 'timed_tokens')
  add(writingMs, 'timed_ms')
}

export type Row = { labels: string[]; value: number }

export function rowsOf(tally: Tally, name: string): Row[] {
  const start = `["${name}"`
  return Object.entries(tally)
    .filter(([key]) => key.startsWith(start))
    .map(([key, value]) => ({ labels: JSON.parse(key).slice(1), value }))
}

export const sumOf = (rows: Row[]) => rows.reduce((sum, { value }) => sum + value, 0)

export function outcomesOf(tally: Tally): Record<Outcome, number> {
  const counts = Object.fromEntries(OUTCOMES.map((outcome) => [outcome, 0])) as Record<Outcome, number>
  counts.refused = sumOf(rowsOf(tally, 'refusals'))
  for (const {
    labels: [, kind = '', route = '', code = ''],
    value,
  } of rowsOf(tally, 'requests'))
    counts[outcomeOf({ kind, route, fault: code === 'ok' ? null : code })] += value
  return counts
}

/** How many first tokens came within each bound. */
export function firstTokens(tally: Tally): { bound: number; within: number }[] {
  const rows = rowsOf(tally, 'first_token')
  return [...BUCKETS, Infinity].map((bound) => ({
    bound,
    within: sumOf(rows.filter(({ labels }) => Number(labels[0]) <= bound)),
  }))
}
