import type { Chat } from '../../shared/chat.ts'
import type { Backend } from '../../shared/events.ts'
import { Fault } from '../../shared/faults.ts'
import type { Route } from '../../shared/report.ts'

/** What a candidate expects of itself at this moment. */
export interface Forecast {
  /** Why it will surely fail or miss the budget, if it will. */
  miss?: string
  /** How long it may be silent beyond the budget while it works, as when an engine writes a whole call unseen. */
  silentMs: number
}

/** Somebody who could answer a request: home, or one provider. */
export interface Candidate {
  route: Route
  /** A provider's model. */
  model?: string
  /** Changes nothing, so it can be read at any time. */
  forecast(chat: Chat): Forecast
  /** `reason` says why home is not left to answer alone. A provider's departures bear it. */
  backend(reason: string): Backend
}

/** The abort reason of a candidate that another has beaten. */
export const LOST_RACE = new Fault('cancelled')
