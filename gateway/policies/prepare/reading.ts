import { childOf } from '../../../shared/abort.ts'
import type { Chat } from '../../../shared/chat.ts'
import { type Backend, collect, statusBatch } from '../../../shared/events.ts'
import { toFault } from '../../../shared/faults.ts'
import { SliceSize } from '../../../shared/slice-size.ts'
import { estimatePrompt } from '../../../shared/tokens.ts'
import { cachedTokens, readerAt } from '../../upstreams/home/cache.ts'
import type { Place } from '../../upstreams/home/host.ts'
import { chatOn } from '../../upstreams/home/operations.ts'
import { StallWatch } from '../../upstreams/stall.ts'
import { prefixOf } from './prefix.ts'

/** In tokens. With fewer, the template's closing words would be most of a slice. */
const SMALLEST_SLICE = 48
/** Each slice sends all that came before it, so their number is bounded. */
const MOST_SLICES = 200
const TEMPLATES_OWN = new Set(['bad_request', 'unsupported'])

export interface Reading {
  /** Its name among the host's recent prompts. */
  key: string
  person: string
  /** The longest that a slice may take. */
  stallMs: number
  /** Is told what share of the prompt the engine has. */
  onProgress(share: number): void
}

/**
 * Stands where the guard has its engine, and so is given the very prompt that the real request will have. An engine
 * notices a cancel only after a batch of up to thousands of tokens, so it is sent ever longer starts of that prompt.
 * The only event is a status, when all has been read.
 */
export const reading = (place: Place, task: Reading): Backend =>
  async function* (chat, signal) {
    async function* ask(part: Chat) {
      const { controller, detach } = childOf(signal)
      const stall = new StallWatch(task.stallMs, controller)
      stall.listen()
      try {
        yield* chatOn(place.host, place.engine.id, { ...part, model: place.profile.name }, controller.signal)
      } finally {
        stall.end()
        detach()
      }
    }
    // The guard's own probes want their answer.
    if (chat.maxTokens === 1) return yield* ask(chat)
    const total = estimatePrompt(chat)
    const smallest = Math.max(SMALLEST_SLICE, total / MOST_SLICES)
    const size = new SliceSize(smallest, smallest)
    const cached = cachedTokens(place, chat)
    // So little is read in a moment, and asking for it would cut off whatever else follows the cached part.
    for (let read = total - cached < SMALLEST_SLICE ? total : cached; read < total; ) {
      const prefix = prefixOf(chat, read + size.weight)
      const part = { ...chat, ...(prefix && { ...prefix, format: undefined, toolChoice: undefined }), maxTokens: 1 }
      const startedAt = performance.now()
      const reply = await collect(ask(part)).catch((error) => {
        // A template may refuse a conversation that stops just there.
        if (!prefix || !TEMPLATES_OWN.has(toFault(error).code)) throw error
      })
      const before = read
      read = prefix ? Math.max(read + size.weight, estimatePrompt(prefix)) : total
      const { prompt = 0, cached: known } = reply?.finish.usage ?? {}
      const fresh = Math.min(read - before, known === undefined ? Infinity : prompt - known)
      if (!reply) continue
      size.record(fresh, performance.now() - startedAt)
      place.host.sent.note(task.key, readerAt(place, task.person), chat, read)
      place.host.learn(place)
      task.onProgress(Math.min(1, read / total))
    }
    yield statusBatch({ state: 'working' })
  }
