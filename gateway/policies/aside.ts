import type { Chat } from '../../shared/chat.ts'
import { collect, type Reply } from '../../shared/events.ts'
import { wouldEvict } from '../upstreams/home/cache.ts'
import { engine, modelAt } from '../upstreams/home/engine.ts'
import { type HomePlan, isOnline, rank } from '../upstreams/home/placement.ts'
import { type GuardOptions, guard } from './guard/index.ts'
import type { Queues } from './queue/index.ts'

/** Somebody who is typing goes first. */
const QUIET_MS = 200

/**
 * Asks a model at home something that nobody waits for. Nothing here can reach a provider or run a tool.
 * It gives no reply where asking would cost somebody else their model or their cache.
 */
export async function askAside(
  queues: Queues,
  plan: HomePlan,
  chat: Chat,
  options: GuardOptions,
  withdrawn: AbortSignal,
): Promise<Reply | undefined> {
  const [place] = rank(plan.places(), queues, plan.conversation)
  if (!place) return undefined
  const ask = async (signal: AbortSignal) =>
    isOnline(place) && !wouldEvict(place, plan.caller.identity, chat)
      ? collect(guard(engine(plan, place), modelAt(plan, place), options)(chat, signal))
      : undefined
  return queues.of(place.host).idle.run(QUIET_MS, ask, withdrawn)
}
