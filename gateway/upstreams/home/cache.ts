// What an engine's prompt cache probably holds. No engine tells, so it is worked out from what was sent.
import type { Prompt } from '../../../shared/chat.ts'
import type { Usage } from '../../../shared/events.ts'
import type { Place } from './host.ts'
import type { Reader } from './prompts.ts'

/** Somebody who was answered, or began to type, this recently is in mid-conversation. */
const CONVERSATION_MS = 5 * 60_000
/** Less than this is explained by a template's fixed words and by our rough counts. */
const CLEARLY_CACHED = 256

export const readerAt = ({ engine, profile }: Place, person = ''): Reader => ({
  engine: engine.id,
  model: profile.name,
  person,
})

/** Each slot keeps one prompt, unless the engine puts others aside. */
export const roomAt = ({ engine, profile }: Place) => (profile.savesCaches ? undefined : engine.slots)

export const cachedTokens = (place: Place, prompt: Prompt) =>
  place.host.sent.tokensOf(prompt, readerAt(place), roomAt(place))

/** Learns that the engine puts prompts aside, when it still has one that others have followed. Comes before `note`. */
export function learnFromUsage(place: Place, prompt: Prompt, { cached = 0 }: Usage): void {
  if (place.profile.savesCaches !== undefined || cached < CLEARLY_CACHED) return
  const inSlots = cachedTokens(place, prompt)
  const earlier = place.host.sent.tokensOf(prompt, readerAt(place))
  if (cached > 2 * inSlots + CLEARLY_CACHED && earlier > inSlots + CLEARLY_CACHED)
    place.host.learn(place, { savesCaches: true })
}

/**
 * Whether reading a prompt here could cost somebody else, who is in mid-conversation, their model or their cache.
 * The gateway's own work yields to every person's prompt, however old.
 */
export function wouldEvict(place: Place, person: string, prompt: Prompt): boolean {
  const { host, engine, profile } = place
  const isOthers = (each: Reader & { at: number }) =>
    each.person && each.person !== person && (!person || Date.now() - each.at < CONVERSATION_MS)
  if (!profile.loaded) return host.sent.all.some((each) => isOthers(each) && each.model !== profile.name)
  if (profile.savesCaches) return false
  // The engine takes the slot that has the prompt's start, or a free one, or else the one that has been unused longest.
  const inSlots = host.sent.latest(engine.id, engine.slots)
  const hasSlot = inSlots.some((each) => each.person === person)
  if (hasSlot && host.asked.continued(prompt, readerAt(place, person), engine.slots)) return false
  const [oldest] = inSlots
  return (
    inSlots.length === engine.slots &&
    oldest !== undefined &&
    oldest.model === profile.name &&
    Boolean(isOthers(oldest))
  )
}
