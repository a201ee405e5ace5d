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
  #timer?: ReturnType<typeof setTimeout>

  constructor(write: () => void) {
    this.#write = write
  }

  soon(): void {
    this.#timer ??= setTimeout(() => this.now(), DELAY_MS)
  }

  now(): void {
    clearTimeout(this.#timer)
    this.#timer = undefined
    tryWrite(this.#write)
  }
}
