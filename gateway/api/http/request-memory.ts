import { Fault } from '../../../shared/faults.ts'
import { Pool } from '../../state/usage/shares.ts'
import { MAX_BODY_BYTES } from './body-limit.ts'

/** Enough for any ordinary chat, so such a chat can always use the part of the memory that is kept back. */
const LITTLE_BYTES = 1024 * 1024
/** An upload that has taken longer gives way when others need its room. */
const SLOW_MS = 10_000

const full = () => new Fault('overloaded', undefined, { retryAfter: 5 })

/** One request's part of the memory. */
export interface Hold {
  /** Throws if there is no room. A request never needs more than the largest body, so one alone always fits. */
  growTo(bytes: number): void
  readonly bytes: number
  release(): void
  /** Set while the request is an upload, which can be given up at any moment. */
  onEvicted?(fault: Fault): void
}

interface Holding {
  holder: string
  bytes: number
  since: number
}

/** The memory that requests under way may hold, shared out by person. */
export class RequestMemory {
  readonly #pool: Pool
  readonly #holdings = new Map<Hold, Holding>()

  constructor(size: number) {
    this.#pool = new Pool({ size, share: Math.max(MAX_BODY_BYTES, size / 2), little: LITTLE_BYTES })
  }

  hold(holder: string): Hold {
    const own = { holder, bytes: 0, since: Date.now() }
    const hold: Hold = {
      growTo: (bytes) => {
        const more = Math.min(bytes, MAX_BODY_BYTES) - own.bytes
        if (more <= 0 || !this.#holdings.has(hold)) return
        this.#take(holder, more)
        own.bytes += more
      },
      get bytes() {
        return own.bytes
      },
      release: () => {
        if (this.#holdings.delete(hold)) this.#pool.giveBack(holder, own.bytes)
      },
    }
    this.#holdings.set(hold, own)
    return hold
  }

  #take(holder: string, bytes: number): void {
    let obstacle = this.#pool.take(holder, bytes)
    while (obstacle === 'full' && this.#evictFor(holder)) obstacle = this.#pool.take(holder, bytes)
    if (obstacle === 'full') throw full()
    if (obstacle)
      throw new Fault('rate_limited', 'Your requests under way hold too much data. Let some end first.', {
        retryAfter: 2,
      })
  }

  /** Ends a slow upload of somebody who holds more than `holder`. Returns whether there was one. */
  #evictFor(holder: string): boolean {
    const pool = this.#pool
    for (const [hold, other] of this.#holdings) {
      if (!hold.onEvicted || Date.now() - other.since < SLOW_MS || pool.heldBy(other.holder) <= pool.heldBy(holder))
        continue
      hold.onEvicted(full())
      hold.release()
      return true
    }
    return false
  }
}
