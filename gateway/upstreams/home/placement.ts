// Which host should take a chat, and what it will cost there.
import { type Chat, textOf } from '../../../shared/chat.ts'
import type { Budget } from '../../../shared/config/schema.ts'
import { Fault } from '../../../shared/faults.ts'
import { estimatePrompt } from '../../../shared/tokens.ts'
import { readerAt } from './cache.ts'
import type { Host, Place } from './host.ts'

/** In jobs for each slot: what a load or an uncached prompt is worth against a shorter queue. */
const COLD_COST = 2
const UNCACHED_COST = 1
const TROUBLE_COST = 1e6
/** A forecast must exceed the budget by this factor before home is passed by. */
const CLEAR_MISS = 1.5

/** What home needs to know of a request. */
export interface HomePlan {
  readonly caller: { identity: string }
  readonly homeModel: string
  readonly conversation: string
  readonly budget: Budget
  /** The caller shows status events. */
  readonly interactive?: boolean
  places(): Place[]
}

/** What home needs of the hosts' queues. */
export interface Schedule {
  /** Jobs for each slot, waiting ones included. */
  load(host: Host): number
  running(host: Host): number
  runInBackground(place: Place, work: () => Promise<void>): Promise<void>
}

export const isOnline = ({ host, engine }: Place) => host.online && engine.online

/** A conversation is known by how it began. */
export function conversationKey(person: string, model: string, { messages }: Chat): string {
  const opening = messages.find(({ role }) => role === 'user')
  // A joined string is a copy, whereas a slice would keep the whole prompt in memory.
  return [person, model, opening && textOf(opening).slice(0, 200)].join('\n')
}

/** The online places, best first. */
export function rank(places: Place[], schedule: Pick<Schedule, 'load'>, conversation = ''): Place[] {
  const cost = ({ host, profile, health }: Place) =>
    schedule.load(host) +
    (profile.loaded ? 0 : COLD_COST) +
    (host.asked.has(conversation) ? 0 : UNCACHED_COST) +
    (health.failing || host.link.asleep ? TROUBLE_COST : 0)
  return places.filter(isOnline).sort((a, b) => cost(a) - cost(b))
}

/**
 * Why an online place is sure to miss the budget for the first token, if it is. The queue is not forecast:
 * a guess about other people's jobs must send no prompt out, so only the budget itself ends a wait in line.
 */
export function missAt(place: Place, plan: HomePlan, chat: Chat): string | undefined {
  if (place.health.failing) return 'failing'
  if (place.host.link.asleep) return 'host_offline'
  const msAToken = place.speeds.prefillMs(plan.caller.identity, 1)
  // All recent prompts count as cached: that others may have pushed one out must send nobody's prompt away.
  const tokens = msAToken && estimatePrompt(chat) - place.host.asked.tokensOf(chat, readerAt(place))
  return tokens * msAToken > plan.budget.firstToken * CLEAR_MISS ? 'prefill' : undefined
}

/** The models of an offline host stay listed, so a model without a place is a mistake in the set-up. */
export const missingModel = (model: string) =>
  new Fault('setup', `No host has the model ${model}. The owner has to install it, or name another in the config.`, {
    headers: { 'x-should-retry': 'false' },
  })

/** Why none of a model's places can take a request. */
export function unavailableFault(model: string, places: Place[]): Fault {
  if (!places.length) return missingModel(model)
  if (places.some(({ host }) => host.online))
    return new Fault('engine_unavailable', `The engine that has ${model} is not running.`, { retryAfter: 5 })
  return new Fault('host_offline', `The machine that has ${model} is offline or asleep.`, { retryAfter: 5 })
}
