import { Fault } from '../../../shared/faults.ts'
import { Pool, personOf } from '../../state/usage/shares.ts'

const MAX_WAITING = 1000
/** Somebody with no more than this waiting may use the places that are kept back. */
const FEW_WAITING = 8

interface Lane<T> {
  items: T[]
  /** The lane with the lowest turn goes next. */
  turn: number
}

/** A line in which people take turns, however many items each has brought. */
export class FairLine<T extends { person: string }> {
  readonly #lanes = new Map<string, Lane<T>>()
  readonly #places = new Pool({ size: MAX_WAITING, little: FEW_WAITING })
  #turn = 0
  #lastServed?: string
  size = 0

  /** Throws if there is no place for this person. */
  add(item: T): void {
    if (this.#places.take(personOf(item.person), 1))
      throw new Fault('queue_full', 'Too many requests are already waiting for this machine.', { retryAfter: 5 })
    const lane = this.#lanes.get(item.person)
    // A newcomer goes behind everybody who waits, but ahead of the person served last.
    const turn = item.person === this.#lastServed ? this.#turn : this.#turn - 0.5
    if (lane) lane.items.push(item)
    else this.#lanes.set(item.person, { items: [item], turn })
    this.size++
  }

  remove(item: T): void {
    const lane = this.#lanes.get(item.person)
    const index = lane?.items.indexOf(item) ?? -1
    if (!lane || index < 0) return
    lane.items.splice(index, 1)
    this.#places.giveBack(personOf(item.person), 1)
    if (!lane.items.length) this.#lanes.delete(item.person)
    this.size--
  }

  /** Sends the person to the back. */
  served(person: string): void {
    this.#lastServed = person
    this.#turn++
    const lane = this.#lanes.get(person)
    if (lane) lane.turn = this.#turn
  }

  /** Each person's first item that passes `test`, in order of turn. */
  heads(test: (item: T) => boolean = () => true): T[] {
    return [...this.#lanes.values()].sort((a, b) => a.turn - b.turn).flatMap(({ items }) => items.find(test) ?? [])
  }

  /** How many items go before this one, which may be yet to join. */
  ahead(item: { person: string }): number {
    const own = this.#lanes.get(item.person)
    const index = own?.items.indexOf(item as T) ?? 0
    const rounds = index < 0 ? (own?.items.length ?? 0) : index
    const turn = own?.turn ?? this.#turn
    let ahead = 0
    let older = true
    for (const lane of this.#lanes.values()) {
      older &&= lane !== own
      const first = lane.turn < turn || (lane.turn === turn && older)
      ahead += Math.min(lane.items.length, rounds + Number(first))
    }
    return ahead
  }

  all(): T[] {
    return [...this.#lanes.values()].flatMap((lane) => lane.items)
  }
}
