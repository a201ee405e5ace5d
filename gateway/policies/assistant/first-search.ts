import { type Chat, newId, startsExchange, textOf } from '../../../shared/chat.ts'
import type { CallEvent } from '../../../shared/events.ts'
import { SEARCH_TOOL } from '../../../shared/libraries.ts'
import { startOf } from '../../../shared/mcp/cut.ts'
import type { Offered } from './offer.ts'

/** The call is shown to the model, which has just read the whole question. */
const LONGEST_QUERY = 500

/** A round costs a home GPU many seconds, so each library is searched for the question before the model is asked. */
export function firstSearches(offered: Offered[], { messages, toolChoice }: Chat): CallEvent[] {
  // After a round of the client's own tools it is searched again, since the client's history has no passages.
  const latest = messages.findLast(startsExchange)
  const question = latest ? textOf(latest).trim() : ''
  if (!question || toolChoice === 'none') return []
  const half = LONGEST_QUERY / 2
  const query =
    question.length > LONGEST_QUERY ? `${startOf(question, half)} … ${question.slice(-half).toWellFormed()}` : question
  return offered
    .filter(({ server, info, rule }) => server.library && info.name === SEARCH_TOOL && rule === 'allow')
    .map(({ name }) => ({ type: 'call', id: newId('call_'), name, arguments: JSON.stringify({ query }) }))
}
