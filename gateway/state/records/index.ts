import { and, desc, eq, gt, gte, lt, max } from 'drizzle-orm'
import type { LogPage, RequestRecord } from '../../../shared/api/records.ts'
import type { Database } from '../store/database.ts'
import { departures, requestBatches, tallies } from '../store/tables/records.ts'
import { WriteBehind } from '../store/write-behind.ts'
import { addTo, count, type Tally } from './tally.ts'

export const HOUR_MS = 3_600_000
const ALL_TIME = 0
const BATCH_SIZE = 100
/** Past this many between two writes, requests are still counted but not listed. */
const MAX_UNSAVED = 2000
export const PAGE_SIZE = 50
const MAX_BATCHES_SEARCHED = 500

/** The request log, and sums by hour, which are all that charts read. */
export class Records {
  readonly #db: Database
  readonly #keepMs: () => number
  readonly #writer = new WriteBehind(() => this.#write())
  #unsaved: RequestRecord[] = []
  #tally: Tally = {}

  constructor(db: Database, keepMs: () => number) {
    this.#db = db
    this.#keepMs = keepMs
  }

  add(record: RequestRecord, isListed = true): void {
    count(this.#tally, record)
    if (isListed && this.#unsaved.length < MAX_UNSAVED) this.#unsaved.push(record)
    this.#writer.soon()
  }

  flush(): void {
    this.#writer.now()
  }

  page(
    before = Number.MAX_SAFE_INTEGER,
    wanted: (record: RequestRecord) => boolean = () => true,
  ): LogPage<RequestRecord> {
    this.flush()
    const data: RequestRecord[] = []
    let next: number | null = before
    for (let searched = 0; next && data.length < PAGE_SIZE && searched < MAX_BATCHES_SEARCHED; searched++) {
      const older = this.#db.select().from(requestBatches).where(lt(requestBatches.at, next))
      const batch: typeof requestBatches.$inferSelect | undefined = older
        .orderBy(desc(requestBatches.at))
        .limit(1)
        .get()
      data.push(...(batch?.records.filter(wanted).reverse() ?? []))
      next = batch?.at ?? null
    }
    return { data, next }
  }

  allTime(): Tally {
    return addTo(this.#tallyOf(ALL_TIME), this.#tally)
  }

  since(hour: number): { hour: number; tally: Tally }[] {
    this.flush()
    return this.#db.select().from(tallies).where(gte(tallies.hour, hour)).all()
  }

  #tallyOf(hour: number): Tally {
    return this.#db.select().from(tallies).where(eq(tallies.hour, hour)).get()?.tally ?? {}
  }

  #write(): void {
    if (!Object.keys(this.#tally).length) return
    const db = this.#db
    const now = Date.now()
    db.transaction(() => {
      const last =
        db
          .select({ at: max(requestBatches.at) })
          .from(requestBatches)
          .get()?.at ?? 0
      for (let start = 0, at = Math.max(now, last + 1); start < this.#unsaved.length; start += BATCH_SIZE, at++)
        db.insert(requestBatches)
          .values({ at, records: this.#unsaved.slice(start, start + BATCH_SIZE) })
          .run()
      for (const hour of [ALL_TIME, Math.floor(now / HOUR_MS)]) {
        const tally = addTo(this.#tallyOf(hour), this.#tally)
        db.insert(tallies).values({ hour, tally }).onConflictDoUpdate({ target: tallies.hour, set: { tally } }).run()
      }
      this.#deleteBefore(now - this.#keepMs())
    })
    this.#unsaved = []
    this.#tally = {}
  }

  #deleteBefore(oldest: number): void {
    const db = this.#db
    db.delete(requestBatches).where(lt(requestBatches.at, oldest)).run()
    db.delete(tallies)
      .where(and(gt(tallies.hour, ALL_TIME), lt(tallies.hour, Math.floor(oldest / HOUR_MS))))
      .run()
    // Ids follow time, so this reads only the old rows.
    const { id, at } = departures
    const firstKept = db.select({ id }).from(departures).where(gte(at, oldest)).orderBy(id).limit(1).get()
    db.delete(departures)
      .where(firstKept && lt(id, firstKept.id))
      .run()
  }
}
