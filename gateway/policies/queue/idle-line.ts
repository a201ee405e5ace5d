import { onAbort } from '../../../shared/abort.ts'
import { Fault } from '../../../shared/faults.ts'
import { timerDelay } from '../../../shared/timers.ts'

const GAVE_WAY = new Fault('cancelled')

/** After so long, a job lets others of its rank have a turn. */
const TURN_MS = 1000

/** It calls `atPause` wherever it could stop without losing work. */
export type IdleWork<T> = (signal: AbortSignal, atPause: () => void) => Promise<T>

interface IdleJob {
  quietMs: number
  start(signal: AbortSignal): Promise<void>
}

/** The lowest class of work. One job runs at a time, while a host has nothing else to do, and stops when it has. */
export class IdleLine {
  readonly #jobs = new Set<IdleJob>()
  readonly #busyWith = new Set<string>()
  #quietSince = Date.now()
  #running?: AbortController
  #runningQuietMs = 0
  #timer?: ReturnType<typeof setTimeout>

  setBusy(kind: 'chat' | 'embed', busy: boolean): void {
    if (busy) this.#busyWith.add(kind)
    else if (this.#busyWith.delete(kind)) this.#quietSince = Date.now()
    if (this.#jobs.size) this.#advance()
  }

  /** Runs `work` once the host has been idle for `quietMs`, and from its start again each time that it has to give way. */
  run<T>(quietMs: number, work: IdleWork<T>, withdrawn = new AbortController().signal): Promise<T> {
    const { promise, resolve, reject } = Promise.withResolvers<T>()
    const job: IdleJob = {
      quietMs,
      start: async (signal) => {
        const turnEndsAt = Date.now() + TURN_MS
        try {
          resolve(await work(AbortSignal.any([signal, withdrawn]), () => Date.now() > turnEndsAt && this.#endTurn(job)))
        } catch (error) {
          if (signal.aborted) return
          reject(error)
        }
        this.#jobs.delete(job)
      },
    }
    this.#jobs.add(job)
    const stopListening = onAbort(withdrawn, () => {
      this.#jobs.delete(job)
      reject(withdrawn.reason)
    })
    this.#advance()
    return promise.finally(stopListening)
  }

  #endTurn(job: IdleJob): void {
    const isAwaited = [...this.#jobs].some((other) => other !== job && other.quietMs <= job.quietMs)
    if (!isAwaited || !this.#jobs.delete(job)) return
    this.#jobs.add(job)
    this.#running?.abort(GAVE_WAY)
  }

  readonly #advance = () => {
    clearTimeout(this.#timer)
    if (this.#busyWith.size) return this.#running?.abort(GAVE_WAY)
    const [next] = [...this.#jobs].sort((a, b) => a.quietMs - b.quietMs)
    if (!next) return
    // Work that nobody waits for gives way to a person's.
    if (this.#running) return next.quietMs < this.#runningQuietMs ? this.#running.abort(GAVE_WAY) : undefined
    const wait = this.#quietSince + next.quietMs - Date.now()
    if (wait > 0) {
      this.#timer = setTimeout(this.#advance, timerDelay(wait))
      return
    }
    this.#running = new AbortController()
    this.#runningQuietMs = next.quietMs
    void next.start(this.#running.signal).finally(() => {
      // Somebody is typing, so the host is not as idle as it looks.
      if (!next.quietMs) this.#quietSince = Date.now()
      this.#running = undefined
      this.#advance()
    })
  }
}
