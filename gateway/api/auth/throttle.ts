import { LRUCache } from 'lru-cache'
import { Fault } from '../../../shared/faults.ts'
import { MinuteWindow } from '../../state/usage/window.ts'

const FAILURES_A_MINUTE = 10

/** Slows down guessing, by address. */
export class Throttle {
  readonly #failures = new LRUCache({ max: 5000, memoMethod: (_: string) => new MinuteWindow() })

  check(address: string): void {
    const failures = this.#failures.get(address)
    const now = Date.now()
    if (failures && failures.count(now) >= FAILURES_A_MINUTE)
      throw new Fault('rate_limited', 'Too many wrong keys or links have come from your address. Wait a minute.', {
        problem: 'too_many_tries',
        retryAfter: failures.wait(now),
      })
  }

  /** Returns the fault, to be thrown. */
  failed(address: string, fault: Fault): Fault {
    this.check(address)
    this.#failures.memo(address).add(Date.now())
    return fault
  }
}
