import { Fault } from '../../../shared/faults.ts'

const MINUTE_MS = 60_000
const LONGEST_PAUSE_MS = 60 * MINUTE_MS

/** When the provider may be asked. The state is held in timers, which keep a Durable Object from forgetting it. */
export class CloudPace {
  readonly #perMinute?: number
  #thisMinute = 0
  #pause?: { why: string; until: number; timer: ReturnType<typeof setTimeout> }

  constructor(perMinute?: number) {
    this.#perMinute = perMinute
  }

  get isPaused(): boolean {
    return this.#pause !== undefined
  }

  /** Counts one request, or throws if it must not be sent. */
  take(): void {
    if (this.#pause)
      throw new Fault('cloud_unavailable', this.#pause.why, { retryAfter: (this.#pause.until - Date.now()) / 1000 })
    if (this.#perMinute === undefined) return
    if (this.#thisMinute >= this.#perMinute)
      throw new Fault('cloud_unavailable', `The cloud's cap of ${this.#perMinute} requests a minute is reached.`, {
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
