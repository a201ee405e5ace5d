import type { FaultCode } from '../faults.ts'
import type { Route } from '../report.ts'

/** One sending of a prompt to a provider. */
export interface Departure {
  at: number
  provider: string
  model: string
  reason: string
  /** What it has cost so far. */
  tokens: number
  /** In money, if its model has a price. */
  cost?: number
}

/** One person's money at one provider, this month. */
export interface Spent {
  provider: string
  userId: string
  cost: number
}

/** All that is kept of a request. It holds no text of the prompt or the answer. */
export interface RequestRecord {
  at: number
  userId: string
  identity: string
  api: string
  kind: 'chat' | 'background' | 'embed'
  model: string
  host: string | null
  route: Route | null
  reason: string | null
  fault: FaultCode | null
  /** It was turned away before any model was asked. */
  refused?: true
  queueMs: number | null
  firstTokenMs: number | null
  /** Null while it is under way, and for good if the gateway died meanwhile. */
  totalMs: number | null
  promptTokens: number
  /** The part of them that came from the cache of an engine at home. Unset where the engine doesn't say. */
  cachedTokens?: number
  completionTokens: number
  /** What its departures cost together. */
  cloudTokens: number
  /** Oldest first. Unset if nothing left, and in records of version 0.1.0. */
  departures?: readonly Departure[]
  repairs: string[]
  shed: number
}

export const OUTCOMES = ['local', 'cloud', 'embedded', 'stopped', 'refused', 'failed'] as const
export type Outcome = (typeof OUTCOMES)[number]

/** Limits that a request meets only after it was admitted. */
const TURNED_AWAY: unknown[] = ['quota_exceeded', 'queue_full'] satisfies FaultCode[]

/** The one way in which a request has ended. Tiles, charts, the log and the metrics all count by it. */
export function outcomeOf({
  kind,
  route,
  fault,
  refused,
}: {
  kind: string
  route: string | null
  fault: string | null
  refused?: boolean
}): Outcome {
  if (refused || (TURNED_AWAY.includes(fault) && route !== 'local' && route !== 'cloud')) return 'refused'
  if (fault) return fault === 'cancelled' ? 'stopped' : 'failed'
  return kind === 'embed' ? 'embedded' : route === 'cloud' ? 'cloud' : 'local'
}

/** A line of the audit log. */
export interface ToolRunView {
  id: number
  at: number
  identity: string
  person: string
  assistant: string
  server: string
  tool: string
  /** Behind a trusted key. */
  endUser?: string
  target?: string
  arguments: string | null
  consent: 'read_only' | 'rule' | 'once' | 'always' | 'denied'
  outcome: 'unknown' | 'ok' | 'failed' | 'not_run'
  ms: number | null
}

/** Newest first. `next` is the `before` of the next page. */
export interface LogPage<Row> {
  data: Row[]
  next: number | null
}

export interface Figures extends Record<Outcome, number> {
  /** Requests whose prompt went to a provider, whoever answered. */
  left: number
  medianFirstTokenMs: number | null
  slowFirstTokenMs: number | null
  tokensPerSecond: number | null
  /** Of the prompt tokens whose engine says, the percentage that it did not have to read. */
  cachedPercent: number | null
}

/** What the dashboard draws. */
export interface Stats {
  stepHours: number
  points: (Figures & { at: number })[]
  whole: Figures
  cloudTokens: { userId: string; tokens: number }[]
  repairs: { model: string; repair: string; count: number }[]
}
