import { type AidName, type AidsView, NO_AIDS, onlyAids, USUAL_AIDS } from '../../../shared/aids.ts'
import { type Chat, hasImage } from '../../../shared/chat.ts'
import { type Backend, finishOf, type Usage } from '../../../shared/events.ts'
import type { Abilities } from '../../../shared/inventory.ts'
import { estimatePrompt } from '../../../shared/tokens.ts'
import { cachedTokens, learnFromUsage, readerAt } from './cache.ts'
import type { Place } from './host.ts'
import { chatOn } from './operations.ts'
import type { HomePlan } from './placement.ts'

const THINKING_TOKENS = 600
/** A shorter wait is mostly overhead. */
const SHORTEST_READ_MS = 20

const freshTokens = (place: Place, chat: Chat, { prompt, cached = 0 }: Usage) =>
  Math.min(estimatePrompt(chat) - cachedTokens(place, chat), prompt - cached)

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
      const onlyRead = wasLoaded && !silentCall && firstTokenMs >= SHORTEST_READ_MS && !chat.messages.some(hasImage)
      learnFromUsage(place, chat, usage)
      place.speeds.add(caller.identity, {
        prefilled: onlyRead ? freshTokens(place, chat, usage) : 0,
        firstTokenMs,
        totalMs: performance.now() - startedAt,
        streamed: silentCall ? 0 : usage.completion - 1,
      })
      place.health.answered()
      host.sent.note(conversation, readerAt(place, caller.identity), chat)
      host.learn(place)
    }
    yield batch
  }
}

/** Config goes before a calibration, and that before the defaults. */
export function aidsAt({ profile, learnt: { calibration } }: Place): AidsView {
  // The usual aids need odds for their looks, and a second way of asking.
  const usual = profile.logprobs && profile.tools && profile.grammar ? USUAL_AIDS : NO_AIDS
  return {
    aids: { ...(calibration?.aids ?? usual), ...profile.aids },
    calibration,
    overridden: profile.aids !== undefined,
  }
}

export const learning = (place: Place) => ({
  abilities: place.profile,
  learn: (found: Partial<Abilities>) => place.host.learn(place, found),
})

/** What the guard is told of a model at home. */
export function modelAt(plan: HomePlan & { readonly aids?: readonly AidName[] }, place: Place) {
  const deadline = performance.now() + plan.budget.turn
  const { aids } = aidsAt(place)
  return {
    ...learning(place),
    aids: plan.aids ? onlyAids(plan.aids, aids) : aids,
    mayThink: () => performance.now() + place.speeds.writingMs(THINKING_TOKENS) < deadline,
  }
}
