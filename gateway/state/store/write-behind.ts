import { toFault } from '../../../shared/faults.ts'
import { logFault } from '../../../shared/log.ts'

/** A Durable Object forgets its memory after ten idle seconds. */
const DELAY_MS = 5000

/** For a write whose failure must not stop answers, as on a full disk. Returns whether it worked. */
export function tryWrite(write: () => void): boolean {
  try {
    write()
    return true
  } catch (error) {
    logFault(toFault(error))
    return false
  }
}

/** Takes writes off the request's path. After a failure, the next change tries again. */
export class WriteBehind {
  readonly #write: () => void
  readonly #delayMs: number
  #timer?: ReturnType<typeof setTimeout>

  constructor(write: () => void, delayMs = DELAY_MS) {
    this.#write = write
    this.#delayMs = delayMs
  }

  soon(): void {
    this.#timer ??= setTimeout(() => this.now(), this.#delayMs)
  }

  now(): void {
    this.cancel()
    tryWrite(this.#write)
  }

  cancel(): void {
    clearTimeout(this.#timer)
    this.#timer = undefined
  }
}
