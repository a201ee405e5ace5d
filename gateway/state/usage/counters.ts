import { gte, lt } from 'drizzle-orm'
import { Fault } from '../../../shared/faults.ts'
import type { Database } from '../store/database.ts'
import { usage } from '../store/tables/people.ts'
import { tryWrite, WriteBehind } from '../store/write-behind.ts'
import { MinuteWindow } from './window.ts'

const DAY_MS = 86_400_000
const MAX_IDENTITIES = 10_000

const today = () => Math.floor(Date.now() / DAY_MS)

export const secondsToMidnight = () => (DAY_MS - (Date.now() % DAY_MS)) / 1000

/** What one person, or one end user behind a trusted key, is using. */
export interface Meter {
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
export class Meters {
  readonly #db: Database
  readonly #meters = new Map<string, Meter>()
  readonly #unsaved = new Set<Meter>()
  readonly writer = new WriteBehind(() => this.#writeUnsaved())
  #day = today()

  constructor(db: Database) {
    this.#db = db
    this.reload()
  }

  reload(): void {
    this.#meters.clear()
    this.#unsaved.clear()
    this.#day = today()
    const rows = this.#db
      .select()
      .from(usage)
      .where(gte(usage.day, this.#day - 1))
      .orderBy(usage.day)
      .all()
    for (const { recent, ...row } of rows) {
      const meter = Object.assign(this.of(row.identity), row.day === this.#day && row)
      for (const kind of ['chat', 'embed'] as const) meter[kind].recent = new MinuteWindow(recent[kind])
    }
  }

  get all(): Meter[] {
    this.#turnDay()
    return [...this.#meters.values()]
  }

  get cloudTokens(): number {
    return this.all.reduce((sum, meter) => sum + meter.cloudTokens, 0)
  }

  of(identity: string): Meter {
    this.#turnDay()
    let meter = this.#meters.get(identity)
    if (meter) return meter
    if (this.#meters.size >= MAX_IDENTITIES && identity.includes('/'))
      throw new Fault('rate_limited', 'Too many end users have been named today.', { retryAfter: secondsToMidnight() })
    const idle = () => ({ recent: new MinuteWindow(), active: 0 })
    meter = { identity, day: this.#day, tokens: 0, cloudTokens: 0, heldTokens: 0, chat: idle(), embed: idle() }
    this.#meters.set(identity, meter)
    return meter
  }

  changed(meter: Meter): void {
    this.#unsaved.add(meter)
    this.writer.soon()
  }

  /** On disk before the provider is asked, so that a crash can't forget what was spent. */
  reserveCloud(identity: string, tokens: number): { settle(spent: number): void } {
    const meter = this.of(identity)
    const { day } = meter
    this.#write({ ...meter, cloudTokens: meter.cloudTokens + tokens })
    meter.cloudTokens += tokens
    const settle = (spent: number) => {
      meter.cloudTokens += Math.round(spent) - (meter.day === day ? tokens : 0)
      if (!tryWrite(() => this.#write(meter))) this.changed(meter)
    }
    return { settle }
  }

  #turnDay(): void {
    if (this.#day === today()) return
    this.#day = today()
    for (const meter of this.#meters.values()) {
      const inUse = [meter.chat, meter.embed].some(({ active, recent }) => active || recent.count(Date.now()))
      if (inUse) Object.assign(meter, { day: this.#day, tokens: 0, cloudTokens: 0 })
      else this.#meters.delete(meter.identity)
    }
  }

  #write({ day, identity, tokens, cloudTokens, chat, embed }: Meter): void {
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
      for (const meter of this.#unsaved) this.#write(meter)
      this.#db
        .delete(usage)
        .where(lt(usage.day, this.#day - 1))
        .run()
    })
    this.#unsaved.clear()
  }
}
