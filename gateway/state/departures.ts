import { and, desc, eq, lt } from 'drizzle-orm'
import type { Departure, LogPage, RequestRecord } from '../../shared/api/records.ts'
import type { Caller } from './people.ts'
import { PAGE_SIZE } from './records/index.ts'
import type { Database } from './store/database.ts'
import { departures as table } from './store/tables/records.ts'
import { tryWrite } from './store/write-behind.ts'
import type { UsageCounters } from './usage/counters.ts'

/** A departure whose tokens are still reserved. */
interface OpenDeparture {
  /** Charges what it cost, in place of the reservation. */
  settle(): void
  /** Takes it off the list, because none of it was sent. */
  withdraw(): void
}

/** One request's part of the list. */
export interface DepartureLog {
  /** What is left today of the person's allowance, and of `commonCap`, which everybody shares. */
  tokensLeft(commonCap: number): number
  /** Stores a departure together with its reservation of tokens, and adds it to the request's record, or throws. */
  store(departure: Departure, reservedTokens: number): OpenDeparture
}

/** The list of all that left the house. */
export class Departures {
  readonly #db: Database
  readonly #counters: UsageCounters
  readonly #rowIds = new WeakMap<RequestRecord, number>()

  constructor(db: Database, counters: UsageCounters) {
    this.#db = db
    this.#counters = counters
  }

  of(caller: Caller, record: RequestRecord): DepartureLog {
    return {
      tokensLeft: (commonCap) => this.#counters.cloudTokensLeft(caller, commonCap),
      store: (departure, reservedTokens) => this.#store(record, departure, reservedTokens),
    }
  }

  #store(record: RequestRecord, departure: Departure, reservedTokens: number): OpenDeparture {
    const departures = [...(record.departures ?? []), departure]
    let rowId = this.#rowIds.get(record)
    const reservation = this.#counters.reserveCloud(record.identity, reservedTokens, () => {
      const stored = { ...record, departures, reason: record.reason ?? departure.reason }
      if (rowId === undefined) rowId = this.#insert(stored)
      else this.#db.update(table).set({ record: stored }).where(rowOf(rowId, record)).run()
    })
    if (rowId !== undefined) this.#rowIds.set(record, rowId)
    record.departures = departures
    return {
      settle: () => reservation.settle(departure.tokens),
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
