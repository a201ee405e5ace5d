import { Fault } from '../../../shared/faults.ts'
import { Pool } from '../../state/usage/shares.ts'
import { MAX_BODY_BYTES } from './body-limit.ts'

/** Enough for any ordinary chat, so such a chat can always use the part of the memory that is kept back. */
const LITTLE_BYTES = 1024 * 1024

/** One request's part of the memory. */
export interface Hold {
  /** Throws if there is no room. A request never needs more than the largest body, so one alone always fits. */
  growTo(bytes: number): void
  release(): void
}

/** The memory that requests under way may hold, shared out by person. */
export class RequestMemory {
  readonly #pool: Pool

  constructor(size: number) {
    this.#pool = new Pool({ size, share: Math.max(MAX_BODY_BYTES, size / 4), little: LITTLE_BYTES })
  }

  hold(holder: string): Hold {
    let held = 0
    let isReleased = false
    return {
      growTo: (bytes) => {
        const more = Math.min(bytes, MAX_BODY_BYTES) - held
        if (more <= 0 || isReleased) return
        const obstacle = this.#pool.take(holder, more)
        if (obstacle === 'full') throw new Fault('overloaded', undefined, { retryAfter: 5 })
        if (obstacle)
          throw new Fault('rate_limited', 'Your requests under way hold too much data. Let some end first.', {
            retryAfter: 2,
          })
        held += more
      },
      release: () => {
        if (!isReleased) this.#pool.giveBack(holder, held)
        isReleased = true
      },
    }
  }
}
