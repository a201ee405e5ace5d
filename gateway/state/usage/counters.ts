import { gte, lt } from 'drizzle-orm'
import { Fault } from '../../../shared/faults.ts'
import type { Caller } from '../people.ts'
import type { Database } from '../store/database.ts'
import { usage } from '../store/tables/people.ts'
import { tryWrite, WriteBehind } from '../store/write-behind.ts'
import type { Calendar } from './calendar.ts'
import { Pool, personOf } from './shares.ts'
import { MinuteWindow } from './window.ts'

const endUserPool = () => new Pool({ size: 50_000, share: 10_000, little: 1000 })

/** What one person, or one end user behind a trusted key, is using. */
export interface Counter {
  identity: string
  day: number
  tokens: number
  cloudTokens: number
  /** Prompt tokens of requests under way. */
  heldTokens: number
  chat: { recent: MinuteWindow; active: number }
  embed: { recent: MinuteWindow; active: number }
}

/** Everybody's use today. */
export class UsageCounters {
  readonly calendar: Calendar
  readonly #db: Database
  readonly #counters = new Map<string, Counter>()
  readonly #unsaved = new Set<Counter>()
  readonly #writer = new WriteBehind(() => this.#writeUnsaved())
  #day = 0
  #endUsers = endUserPool()

  constructor(db: Database, calendar: Calendar) {
    this.calendar = calendar
    this.#db = db
    this.reload()
  }

  reload(): void {
    this.#counters.clear()
    this.#endUsers = endUserPool()
    this.#unsaved.clear()
    this.#day = this.calendar.today
    const rows = this.#db
      .select()
      .from(usage)
      .where(gte(usage.day, this.#day - 1))
      .orderBy(usage.day)
      .all()
    if (rows.some(({ day }) => day === this.#day + 1)) this.#day++
    for (const { recent, ...row } of rows) {
      // Of yesterday, only the last minute's requests still count.
      if (row.day !== this.#day && ![...recent.chat, ...recent.embed].some(([until]) => until > Date.now())) continue
      const counter = Object.assign(this.of(row.identity), row.day === this.#day && row)
      for (const kind of ['chat', 'embed'] as const) counter[kind].recent = new MinuteWindow(recent[kind])
    }
  }

  get all(): Counter[] {
    this.#turnDay()
    return [...this.#counters.values()]
  }

  of(identity: string): Counter {
    this.#turnDay()
    let counter = this.#counters.get(identity)
    if (counter) return counter
    if (identity.includes('/') && this.#endUsers.take(personOf(identity), 1))
      throw new Fault('rate_limited', 'Too many end users have been named today.', {
        retryAfter: this.calendar.secondsToMidnight,
      })
    const idle = () => ({ recent: new MinuteWindow(), active: 0 })
    counter = { identity, day: this.#day, tokens: 0, cloudTokens: 0, heldTokens: 0, chat: idle(), embed: idle() }
    this.#counters.set(identity, counter)
    return counter
  }

  changed(counter: Counter): void {
    this.#unsaved.add(counter)
    this.#writer.soon()
  }

  flush(): void {
    this.#writer.now()
  }

  cloudTokensLeft({ user, identity }: Caller): number {
    return user.cloudTokensPerDay - this.of(identity).cloudTokens
  }

  /** It is on disk at once, so that a crash can't forget what was spent. `alongside` is stored with it, or neither is. */
  reserveCloud(identity: string, tokens: number, alongside?: () => void): { settle(spent: number): void } {
    const counter = this.of(identity)
    const { day } = counter
    this.#db.transaction(() => {
      this.#write({ ...counter, cloudTokens: counter.cloudTokens + tokens })
      alongside?.()
    })
    counter.cloudTokens += tokens
    const settle = (spent: number) => {
      counter.cloudTokens += Math.round(spent) - (counter.day === day ? tokens : 0)
      if (!tryWrite(() => this.#write(counter))) this.changed(counter)
    }
    return { settle }
  }

  #turnDay(): void {
    const { today } = this.calendar
    // A move to a time zone where it is still yesterday starts no new day.
    if (this.#day === today || this.#day === today + 1) return
    this.#day = today
    for (const counter of this.#counters.values()) {
      const inUse = [counter.chat, counter.embed].some(({ active, recent }) => active || recent.count(Date.now()))
      if (inUse) Object.assign(counter, { day: this.#day, tokens: 0, cloudTokens: 0 })
      else this.#forget(counter)
    }
  }

  #forget({ identity }: Counter): void {
    this.#counters.delete(identity)
    if (identity.includes('/')) this.#endUsers.giveBack(personOf(identity), 1)
  }

  #write({ day, identity, tokens, cloudTokens, chat, embed }: Counter): void {
    const set = { tokens, cloudTokens, recent: { chat: chat.recent.entries, embed: embed.recent.entries } }
    const target = [usage.day, usage.identity]
    this.#db
      .insert(usage)
      .values({ day, identity, ...set })
      .onConflictDoUpdate({ target, set })
      .run()
  }

  #writeUnsaved(): void {
    if (!this.#unsaved.size) return
    this.#db.transaction(() => {
      for (const counter of this.#unsaved) this.#write(counter)
      this.#db
        .delete(usage)
        .where(lt(usage.day, this.#day - 1))
        .run()
    })
    this.#unsaved.clear()
  }
}
