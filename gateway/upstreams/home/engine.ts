import type { Chat } from '../../../shared/chat.ts'
import { type ChatEvent, type FinishEvent, finishOf } from '../../../shared/events.ts'
import { estimatePrompt } from '../../../shared/tokens.ts'
import type { HomeModel } from './host.ts'
import { chatOn } from './operations.ts'
import { uncachedTokens } from './placement.ts'

/** One generation, with its speed noted. */
export async function* timedChat(
  place: HomeModel,
  conversation: string,
  chat: Chat,
  signal: AbortSignal,
): AsyncGenerator<ChatEvent[]> {
  const { host, engine, profile, record } = place
  const startedAt = performance.now()
  const wasLoaded = profile.loaded
  let firstTokenMs: number | undefined
  let silentCall = false
  const note = ({ usage }: FinishEvent) => {
    const totalMs = performance.now() - startedAt
    const estimate = estimatePrompt(chat)
    const uncached = Math.min(uncachedTokens(place, conversation, estimate), usage.prompt - (usage.cached ?? 0))
    const prefilled = wasLoaded && !silentCall ? uncached : undefined
    record.succeeded({
      prefilled,
      firstTokenMs: firstTokenMs ?? totalMs,
      totalMs,
      streamed: silentCall ? 0 : usage.completion - 1,
    })
    host.conversations.set(conversation, estimate + usage.completion)
    host.learn(place)
  }
  for await (const batch of chatOn(host.link, engine.id, chat, signal)) {
    if (firstTokenMs === undefined) {
      firstTokenMs = performance.now() - startedAt
      silentCall = profile.wholeCalls && batch.some(({ type }) => type === 'call')
    }
    const finish = finishOf(batch)
    if (finish) note(finish)
    yield batch
  }
}
