import { and, desc, eq, lt } from 'drizzle-orm'
import type { Departure, LogPage, RequestRecord } from '../../shared/api/records.ts'
import type { Caller } from './people.ts'
import { PAGE_SIZE } from './records/index.ts'
import type { Database } from './store/database.ts'
import { departures as table } from './store/tables/records.ts'
import { tryWrite } from './store/write-behind.ts'
import type { UsageCounters } from './usage/counters.ts'
import type { Amount, Payee, Spending } from './usage/spending.ts'

/** A departure whose tokens are still reserved. */
interface OpenDeparture {
  /** Charges what it cost, in place of the reservation. */
  settle(): void
  /** Takes it off the list, because none of it was sent. */
  withdraw(): void
}

/** One request's part of the list. */
export interface DepartureLog {
  /** What all have had of a provider, and what the person has left of today's cloud tokens. */
  standing(provider: Payee): { committed: Amount; personLeft: number; secondsToMidnight: number }
  /** Stores a departure together with its reservation, and adds it to the request's record, or throws. */
  store(provider: Payee, departure: Departure, reserved: Amount): OpenDeparture
}

/** The list of all that left the house. */
export class Departures {
  readonly #db: Database
  readonly #counters: UsageCounters
  readonly #spending: Spending
  readonly #rowIds = new WeakMap<RequestRecord, number>()

  constructor(db: Database, counters: UsageCounters, spending: Spending) {
    this.#spending = spending
    this.#db = db
    this.#counters = counters
  }

  of(caller: Caller, record: RequestRecord): DepartureLog {
    return {
      standing: (provider) => ({
        committed: this.#spending.committed(provider),
        personLeft: this.#counters.cloudTokensLeft(caller),
        secondsToMidnight: this.#counters.calendar.secondsToMidnight,
      }),
      store: (provider, departure, reserved) => this.#store(record, provider, departure, reserved),
    }
  }

  #store(record: RequestRecord, provider: Payee, departure: Departure, reserved: Amount): OpenDeparture {
    const departures = [...(record.departures ?? []), departure]
    let rowId = this.#rowIds.get(record)
    let ofProvider: ReturnType<Spending['reserve']>
    const ofPerson = this.#counters.reserveCloud(record.identity, reserved.tokens, () => {
      const stored = { ...record, departures, reason: record.reason ?? departure.reason }
      if (rowId === undefined) rowId = this.#insert(stored)
      else this.#db.update(table).set({ record: stored }).where(rowOf(rowId, record)).run()
      ofProvider = this.#spending.reserve(provider, record.userId, reserved)
    })
    if (rowId !== undefined) this.#rowIds.set(record, rowId)
    record.departures = departures
    return {
      settle() {
        const { tokens, cost = 0 } = departure
        ofPerson.settle(tokens)
        ofProvider.settle({ tokens, cost })
      },
      withdraw: () => {
        const others = record.departures?.filter((each) => each !== departure)
        record.departures = others?.length ? others : undefined
        this.update(record)
      },
    }
  }

  /** Brings the stored copy of a record up to date. A request that never left has none. */
  update(record: RequestRecord): void {
    const rowId = this.#rowIds.get(record)
    if (rowId === undefined) return
    if (!record.departures) this.#rowIds.delete(record)
    const change = record.departures ? this.#db.update(table).set({ record }) : this.#db.delete(table)
    tryWrite(() => change.where(rowOf(rowId, record)).run())
  }

  page(before = Number.MAX_SAFE_INTEGER, userId?: string): LogPage<RequestRecord> {
    const wanted = and(lt(table.id, before), userId ? eq(table.userId, userId) : undefined)
    const rows = this.#db.select().from(table).where(wanted).orderBy(desc(table.id)).limit(PAGE_SIZE).all()
    return { data: rows.map(({ record }) => record), next: rows[PAGE_SIZE - 1]?.id ?? null }
  }

  #insert(record: RequestRecord): number {
    const { at, userId } = record
    return this.#db.insert(table).values({ at, userId, record }).returning({ id: table.id }).get().id
  }
}

/** After a restore, another request's row may have the id. */
const rowOf = (id: number, { at }: RequestRecord) => and(eq(table.id, id), eq(table.at, at))
