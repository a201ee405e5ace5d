import { setTimeout as sleep } from 'node:timers/promises'
import { append, type ChatEvent, finishOf } from '../shared/events.ts'
import type { Channel } from '../shared/tunnel/channel.ts'
import { pack } from '../shared/tunnel/json.ts'

/** Characters that may wait for the timer. A fast engine then meets the stream's credit in good time. */
const MAX_HELD = 16 * 1024
/** Each read has its price, so an engine that keeps writing this often is read after rests. They delay only the end. */
const QUICK_MS = 3
const QUICK_READS = 8
const REST_MS = 15

/** Sends a stream's first token and its end at once, and the rest on a timer that all streams share. */
export class Batcher {
  intervalMs = 0
  readonly #due = new Set<() => void>()
  #timer?: ReturnType<typeof setTimeout>

  /** `emit` returns a promise while the stream is out of credit, or resting. */
  writer(channel: Channel) {
    let held: ChatEvent[] = []
    let size = 0
    let lastAt: number | undefined
    let quickReads = 0
    let blocked: Promise<void> | undefined
    const flush = () => {
      this.#due.delete(flush)
      if (held.length) blocked = channel.send(pack(held))?.then(() => (blocked = undefined))
      held = []
      size = 0
    }
    const emit = (batch: ChatEvent[]) => {
      for (const event of batch) {
        append(held, event)
        if ('text' in event) size += event.text.length
      }
      const now = performance.now()
      const isHurried = now - (lastAt ?? now) < QUICK_MS && ++quickReads > QUICK_READS
      const isDue = lastAt === undefined || size > MAX_HELD || finishOf(batch)
      lastAt = now
      if (isDue) flush()
      else this.#schedule(flush)
      return blocked ?? (isHurried && !isDue ? sleep(REST_MS) : undefined)
    }
    return { emit, flush }
  }

  #schedule(flush: () => void): void {
    this.#due.add(flush)
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined
      for (const each of this.#due) each()
    }, this.intervalMs)
  }
}
