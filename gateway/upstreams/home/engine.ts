import { type Chat, hasImage } from '../../../shared/chat.ts'
import { type Backend, finishOf } from '../../../shared/events.ts'
import type { Abilities } from '../../../shared/inventory.ts'
import { estimatePrompt } from '../../../shared/tokens.ts'
import type { Place } from './host.ts'
import { chatOn } from './operations.ts'
import { type HomePlan, uncachedTokens } from './placement.ts'

const THINKING_TOKENS = 600

/** One generation by a model at home, through the tunnel. Its speed is noted. */
export const engine =
  (plan: HomePlan, place: Place): Backend =>
  (chat, signal) =>
    generate(plan, place, chat, signal)

async function* generate({ caller, conversation }: HomePlan, place: Place, chat: Chat, signal: AbortSignal) {
  const { host, profile } = place
  const startedAt = performance.now()
  const wasLoaded = profile.loaded
  let firstTokenMs: number | undefined
  let silentCall = false
  for await (const batch of chatOn(host, place.engine.id, { ...chat, model: profile.name }, signal)) {
    place.health.producedAt = Date.now()
    if (firstTokenMs === undefined) {
      firstTokenMs = performance.now() - startedAt
      silentCall = profile.wholeCalls && batch.some(({ type }) => type === 'call')
    }
    const usage = finishOf(batch)?.usage
    if (usage) {
      const estimate = estimatePrompt(chat)
      const uncached = Math.min(uncachedTokens(place, conversation, estimate), usage.prompt - (usage.cached ?? 0))
      const onlyRead = wasLoaded && !silentCall && !chat.messages.some(hasImage)
      place.speeds.add(caller.identity, {
        prefilled: onlyRead ? uncached : 0,
        firstTokenMs,
        totalMs: performance.now() - startedAt,
        streamed: silentCall ? 0 : usage.completion - 1,
      })
      place.health.answered()
      host.conversations.set(conversation, estimate + usage.completion)
      host.learn(place)
    }
    yield batch
  }
}

/** What the guard is told of a model at home. */
export function modelAt({ budget }: HomePlan, place: Place) {
  const deadline = performance.now() + budget.turn
  return {
    abilities: place.profile,
    learn: (found: Partial<Abilities>) => place.host.learn(place, found),
    mayThink: () => performance.now() + place.speeds.writingMs(THINKING_TOKENS) < deadline,
  }
}
