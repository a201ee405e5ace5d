import type { Chat } from '../../../shared/chat.ts'
import { type Backend, isToken } from '../../../shared/events.ts'
import type { Candidate } from '../../upstreams/candidate.ts'
import { type FailoverPlan, nowWriting, PINNED, Race } from './race.ts'

/** Asks the first candidate, and brings in the next when that one is late or fails. */
export function failover(plan: FailoverPlan, candidates: Candidate[]): Backend {
  const [first, second] = candidates
  if (first && !second) return (chat, signal) => alone(first, chat, signal)
  return (chat, signal) => new Race(plan, candidates, chat, signal).run()
}

/** Most requests have one candidate, and are spared the cost of a race. */
async function* alone(candidate: Candidate, chat: Chat, signal: AbortSignal) {
  let announced = false
  for await (const batch of candidate.backend(PINNED)(chat, signal)) {
    if (announced || !batch.some(isToken)) yield batch
    else {
      announced = true
      yield [nowWriting(candidate), ...batch]
    }
  }
}
