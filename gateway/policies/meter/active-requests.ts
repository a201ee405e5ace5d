import { Fault } from '../../../shared/faults.ts'

/** How long aborted requests get to write their error. */
const ERROR_WRITE_MS = 1000

/** The requests that a shutdown has to wait for. */
export class ActiveRequests {
  readonly #stops = new Set<AbortController>()
  #draining = false
  #onEmpty?: () => void

  refuseIfDraining(): void {
    if (this.#draining) throw new Fault('shutting_down', undefined, { retryAfter: 2 })
  }

  add(stop: AbortController): void {
    this.#stops.add(stop)
  }

  delete(stop: AbortController): void {
    this.#stops.delete(stop)
    if (!this.#stops.size) this.#onEmpty?.()
  }

  /** Refuses new requests, and ends with an error those that outlast `limitMs`. */
  async drain(limitMs: number): Promise<void> {
    this.#draining = true
    await this.#empty(limitMs)
    for (const stop of this.#stops) stop.abort(new Fault('shutting_down'))
    await this.#empty(ERROR_WRITE_MS)
  }

  async #empty(limitMs: number): Promise<void> {
    if (!this.#stops.size) return
    const { promise, resolve } = Promise.withResolvers<void>()
    const timer = setTimeout(resolve, limitMs)
    this.#onEmpty = resolve
    await promise
    clearTimeout(timer)
  }
}
