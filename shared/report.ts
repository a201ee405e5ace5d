import type { Missing, Receipt } from './receipt.ts'
import { joinSources, type Sources } from './sources.ts'

export type Route = 'local' | 'cloud'

/** Where an answer comes from, and what the gateway did to it. Callers get it as the `hearthgate` field. */
export interface Report extends Receipt, Sources {
  /** `cloud` if a provider wrote any of the answer. Null while nobody has written anything. */
  route: Route | null
  /** Why the prompt left the house, or `raced_cloud` if it left and home wrote the answer. Null if it stayed home. */
  reason: string | null
  /** One code for each thing that the guard did. */
  repairs: string[]
  /** How many messages were left out or shortened to fit the context. */
  shed: number
  /** The provider's model, if that wrote any of the answer. */
  model?: string
  /** The providers that were sent the prompt, if any. */
  sentTo?: string[]
  /** Only in a web conversation. Elsewhere the answer's text says it. */
  unfinished?: Missing
}

export const EMPTY_REPORT: Report = { route: null, reason: null, repairs: [], shed: 0 }

/** The report of an answer that no guard and no provider had a part in. */
export const HOME_REPORT: Report = { ...EMPTY_REPORT, route: 'local' }

const union = (one: string[], other?: string[]) => (other?.length ? [...new Set([...one, ...other])] : one)

/**
 * Adds news to a report: a departure, a change of writer, a newer receipt, or what the guard did in one round.
 * No news can hide that the prompt left, or that the cloud wrote a part of the answer.
 */
export function foldReport(report: Report, news: Partial<Report> = {}): Report {
  const cloudWriter = [report, news].find(({ route }) => route === 'cloud')
  const route = cloudWriter ? 'cloud' : (news.route ?? report.route)
  const reason = cloudWriter?.reason ?? news.reason ?? report.reason
  const sentTo = union(report.sentTo ?? [], news.sentTo)
  const sources = news.sources?.length ? joinSources(report.sources, news.sources) : report.sources
  const partlySeen = union(report.partlySeen ?? [], news.partlySeen)
  const unfinished = news.unfinished ?? report.unfinished
  const unsearched = news.unsearched ?? report.unsearched
  const { writes, readOnly, ungranted } = news.writes ? news : report
  return {
    route,
    reason: reason && route === 'local' ? 'raced_cloud' : reason,
    repairs: union(report.repairs, news.repairs),
    shed: Math.max(report.shed, news.shed ?? 0),
    ...(cloudWriter && { model: news.model ?? report.model }),
    ...(sentTo.length > 0 && { sentTo }),
    ...(unfinished && { unfinished }),
    ...(sources && { sources }),
    ...(partlySeen.length > 0 && { partlySeen }),
    ...(unsearched?.length && { unsearched }),
    ...(writes && { writes, ...(readOnly && { readOnly }), ...(ungranted && { ungranted }) }),
  }
}
