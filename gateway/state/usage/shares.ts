// How the things that everybody uses are shared out. A person's end users all draw on that person's share.
import { Fault } from '../../../shared/faults.ts'
import { MAX_STEPS } from '../../../shared/work.ts'
import type { User } from '../people.ts'
import { MinuteWindow } from './window.ts'

export const personOf = (identity: string) => identity.split('/', 1)[0] ?? ''

export const endUserOf = (identity: string): string | undefined => identity.split('/')[1]

/** A bounded resource. Its last tenth is kept for those who hold little, so that heavy users can't shut them out. */
export class Pool {
  readonly #size: number
  readonly #share: number
  readonly #little: number
  readonly #held = new Map<string, number>()
  #total = 0

  /** Nobody may hold more than `share`. Holding up to `little` counts as little. */
  constructor({ size, share = size, little }: { size: number; share?: number; little: number }) {
    this.#size = size
    this.#share = share
    this.#little = little
  }

  /** Takes `amount` for a holder, or else says what stands in the way. */
  take(holder: string, amount: number): 'own_share' | 'full' | undefined {
    const held = this.heldBy(holder) + amount
    if (held > this.#share) return 'own_share'
    if (this.#total + amount > this.#size * (held > this.#little ? 0.9 : 1)) return 'full'
    this.#held.set(holder, held)
    this.#total += amount
    return undefined
  }

  heldBy(holder: string): number {
    return this.#held.get(holder) ?? 0
  }

  giveBack(holder: string, amount: number): void {
    const held = this.heldBy(holder) - amount
    if (held > 0) this.#held.set(holder, held)
    else this.#held.delete(holder)
    this.#total -= amount
  }
}

/** About five seconds, for every 60 requests that a person may send in a minute. */
const STEPS_A_MINUTE = 10 * MAX_STEPS

/** Each person's share of the gateway's one thread, in the steps of `shared/work.ts`. */
export class WorkShares {
  readonly #spent = new WeakMap<User, MinuteWindow>()

  /** Throws while the person has had their share. */
  check(user: User): void {
    const spent = this.#spent.get(user)
    const now = Date.now()
    const share = STEPS_A_MINUTE * Math.max(1, user.requestsPerMinute / 60)
    if (spent && spent.count(now) >= share)
      throw new Fault(
        'rate_limited',
        "Your last minute's requests took the gateway too much work. Send smaller ones.",
        {
          retryAfter: spent.wait(now, share),
        },
      )
  }

  charge(user: User, steps: number): void {
    const spent = this.#spent.get(user) ?? new MinuteWindow()
    this.#spent.set(user, spent)
    spent.add(Date.now(), steps)
  }
}
