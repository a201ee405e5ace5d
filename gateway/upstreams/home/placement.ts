// Which host should take a chat, and what it will cost there.
import { type Chat, textOf } from '../../../shared/chat.ts'
import { Fault } from '../../../shared/faults.ts'
import type { HomeModel } from './host.ts'

/** In jobs for each slot: what a load or an uncached prompt is worth against a shorter queue. */
const COLD_COST = 2
const UNCACHED_COST = 1
const TROUBLE_COST = 1e6

export const isOnline = ({ host, engine }: HomeModel) => host.online && engine.online

export const isTroubled = ({ host, record }: HomeModel) => record.failing || host.link.asleep

/** A conversation is known by how it began. */
export function conversationKey(person: string, { model, messages }: Chat): string {
  const opening = messages.find(({ role }) => role === 'user')
  // A joined string is a copy, whereas a slice would keep the whole prompt in memory.
  return [person, model, opening && textOf(opening).slice(0, 200)].join('\n')
}

export function uncachedTokens({ host }: HomeModel, conversation: string, promptTokens: number): number {
  return Math.max(0, promptTokens - (host.conversations.get(conversation) ?? 0))
}

/** The online places, best first. */
export function rank(places: HomeModel[], conversation = ''): HomeModel[] {
  const cost = (place: HomeModel) =>
    place.host.queue.load +
    (place.profile.loaded ? 0 : COLD_COST) +
    (place.host.conversations.has(conversation) ? 0 : UNCACHED_COST) +
    (isTroubled(place) ? TROUBLE_COST : 0)
  return places.filter(isOnline).sort((a, b) => cost(a) - cost(b))
}

export function offlineFault(model: string, places: HomeModel[]): Fault {
  if (places.some(({ host }) => host.online))
    return new Fault('engine_unavailable', `The engine that has ${model} is not running.`, { retryAfter: 5 })
  return new Fault('host_offline', `The machine that has ${model} is offline or asleep.`, { retryAfter: 5 })
}
