import { Fault } from '../../../shared/faults.ts'

const MINUTE_MS = 60_000
const LONGEST_PAUSE_MS = 60 * MINUTE_MS
/** After so many in a row, it rests. */
const MOST_FAILURES = 3
const REST_MS = MINUTE_MS

/** When the provider may be asked. The state is held in timers, which keep a Durable Object from forgetting it. */
export class CloudPace {
  #failures = 0
  #failedAt = 0
  #thisMinute = 0
  #pause?: { why: string; until: number; timer: ReturnType<typeof setTimeout> }

  /** Other providers go first while it is. */
  get isResting(): boolean {
    return this.#pause !== undefined || (this.#failures >= MOST_FAILURES && Date.now() - this.#failedAt < REST_MS)
  }

  answered(): void {
    this.#failures = 0
  }

  failed(): void {
    this.#failures++
    this.#failedAt = Date.now()
  }

  /** Counts one request, or throws if it must not be sent. */
  take(perMinute?: number): void {
    if (this.#pause)
      throw new Fault('cloud_unavailable', this.#pause.why, { retryAfter: (this.#pause.until - Date.now()) / 1000 })
    if (perMinute === undefined) return
    if (this.#thisMinute >= perMinute)
      throw new Fault('cloud_unavailable', `The cloud's cap of ${perMinute} requests a minute is reached.`, {
        retryAfter: 60,
      })
    this.#thisMinute++
    setTimeout(() => this.#thisMinute--, MINUTE_MS)
  }

  pause(ms: number, why: string): Fault {
    const wait = Math.min(ms, LONGEST_PAUSE_MS)
    const until = Date.now() + wait
    if (until > (this.#pause?.until ?? 0)) {
      clearTimeout(this.#pause?.timer)
      this.#pause = { why, until, timer: setTimeout(() => (this.#pause = undefined), wait) }
    }
    return new Fault('cloud_unavailable', why, { retryAfter: wait / 1000 })
  }
}
