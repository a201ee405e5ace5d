import { Fault } from '../../shared/faults.ts'
import { timerDelay } from '../../shared/timers.ts'

/** Aborts an answer that falls silent. Time spent waiting for a slow reader does not count. */
export class StallWatch {
  readonly #limitMs: number
  readonly #stop: AbortController
  #silentSince?: number
  #timer?: ReturnType<typeof setTimeout>

  constructor(limitMs: number, stop: AbortController) {
    this.#limitMs = limitMs
    this.#stop = stop
  }

  /** The next batch is awaited from now on. */
  listen(): void {
    this.#silentSince = performance.now()
    this.#timer ??= setTimeout(this.#check, timerDelay(this.#limitMs))
  }

  heard(): void {
    this.#silentSince = undefined
  }

  end(): void {
    clearTimeout(this.#timer)
  }

  readonly #check = () => {
    this.#timer = undefined
    if (this.#silentSince === undefined) return
    const left = this.#silentSince + this.#limitMs - performance.now()
    if (left > 0) this.#timer = setTimeout(this.#check, timerDelay(left))
    else this.#stop.abort(new Fault('stalled', `The model wrote nothing for ${Math.round(this.#limitMs / 1000)} s.`))
  }
}
