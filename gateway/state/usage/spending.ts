import { eq } from 'drizzle-orm'
import type { Spent } from '../../../shared/api/records.ts'
import type { Database } from '../store/database.ts'
import { spending as table } from '../store/tables/settings.ts'
import { tryWrite } from '../store/write-behind.ts'
import type { Calendar } from './calendar.ts'

type Row = typeof table.$inferSelect

export interface Amount {
  tokens: number
  cost: number
}

const NOTHING: Amount = { tokens: 0, cost: 0 }

const sumOf = (all: Amount[]) =>
  all.reduce((sum, each) => ({ tokens: sum.tokens + each.tokens, cost: sum.cost + each.cost }), NOTHING)

/** What each provider has had: tokens today, and money this month. */
export class Spending {
  onSettled = () => {}
  readonly #db: Database
  readonly #calendar: Calendar
  readonly #reserved = new Set<Amount & { provider: string }>()
  #month?: string
  #rows: Row[] = []

  constructor(db: Database, calendar: Calendar) {
    this.#db = db
    this.#calendar = calendar
  }

  reload(): void {
    this.#month = undefined
  }

  /** With what is reserved, which is what a cap must hold. */
  committed(provider: string): Amount {
    const { today } = this.#calendar
    const own = this.#current.filter((row) => row.provider === provider)
    return sumOf(own.map(({ day, tokens, cost }) => ({ tokens: day >= today ? tokens : 0, cost })))
  }

  spent(provider: string): Amount {
    const [all, open] = [
      this.committed(provider),
      sumOf([...this.#reserved].filter((each) => each.provider === provider)),
    ]
    return { tokens: Math.max(0, all.tokens - open.tokens), cost: Math.max(0, all.cost - open.cost) }
  }

  /** This month's money. */
  get byPerson(): Spent[] {
    return this.#current
      .filter(({ cost }) => cost > 1e-9)
      .map(({ provider, userId, cost }) => ({ provider, userId, cost }))
  }

  /** Belongs at the end of a transaction. It is on disk at once, so that a crash can't forget what was spent. */
  reserve(provider: string, userId: string, amount: Amount): { settle(spent: Amount): void } {
    const { month, today } = this.#calendar
    const reservation = { provider, ...amount }
    this.#add(provider, userId, amount)
    this.#reserved.add(reservation)
    return {
      settle: ({ tokens, cost }) => {
        this.#reserved.delete(reservation)
        const calendar = this.#calendar
        const more = {
          tokens: Math.round(tokens) - (calendar.today === today ? amount.tokens : 0),
          cost: cost - (calendar.month === month ? amount.cost : 0),
        }
        tryWrite(() => this.#add(provider, userId, more))
        this.onSettled()
      },
    }
  }

  get #current(): Row[] {
    const { month } = this.#calendar
    if (month !== this.#month) this.#rows = this.#db.select().from(table).where(eq(table.month, month)).all()
    this.#month = month
    return this.#rows
  }

  #add(provider: string, userId: string, more: Amount): void {
    const { month, today } = this.#calendar
    const before = this.#current.find((row) => row.provider === provider && row.userId === userId)
    const tokens = Math.max(0, (before && before.day >= today ? before.tokens : 0) + more.tokens)
    const row = { month, provider, userId, day: today, tokens, cost: Math.max(0, (before?.cost ?? 0) + more.cost) }
    this.#db
      .insert(table)
      .values(row)
      .onConflictDoUpdate({ target: [table.month, table.provider, table.userId], set: row })
      .run()
    this.#rows = [...this.#rows.filter((each) => each !== before), row]
  }
}
