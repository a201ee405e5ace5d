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

export interface Payee {
  name: string
  baseUrl: string
}

const NOTHING: Amount = { tokens: 0, cost: 0 }

const sumOf = (all: Amount[]) =>
  all.reduce((sum, each) => ({ tokens: sum.tokens + each.tokens, cost: sum.cost + each.cost }), NOTHING)

/** What each provider has had: tokens today, and money this month. */
export class Spending {
  onSettled = () => {}
  readonly #db: Database
  readonly #calendar: Calendar
  readonly #reserved = new Set<Amount & Pick<Row, 'provider' | 'baseUrl'>>()
  readonly #names: () => string[]
  #month?: string
  #rows: Row[] = []

  /** `names` are those that providers have now. */
  constructor(db: Database, calendar: Calendar, names: () => string[]) {
    this.#names = names
    this.#db = db
    this.#calendar = calendar
  }

  /** Has the month in memory, for `reload` to compare with. */
  flush(): void {
    this.#rows = this.#current
  }

  /** After a restore. Money that has been spent stays spent, whatever the backup knew. */
  reload(): void {
    const before = this.#current
    this.#month = undefined
    for (const row of before) {
      const restored = this.#rowOf(row.provider, row.userId)
      if (
        !restored ||
        restored.cost < row.cost ||
        restored.day < row.day ||
        (restored.day === row.day && restored.tokens < row.tokens)
      )
        this.#write({ ...row, cost: Math.max(row.cost, restored?.cost ?? 0) })
    }
  }

  /** With what is reserved, which is what a cap must hold. */
  committed(payee: Payee): Amount {
    const { today } = this.#calendar
    const own = this.#current.filter(this.#isOf(payee))
    return sumOf(own.map(({ day, tokens, cost }) => ({ tokens: day >= today ? tokens : 0, cost })))
  }

  spent(payee: Payee): Amount {
    const [all, open] = [this.committed(payee), sumOf([...this.#reserved].filter(this.#isOf(payee)))]
    return { tokens: Math.max(0, all.tokens - open.tokens), cost: Math.max(0, all.cost - open.cost) }
  }

  /** This month's money. */
  get byPerson(): Spent[] {
    return this.#current
      .filter(({ cost }) => cost > 1e-9)
      .map(({ provider, userId, cost }) => ({ provider, userId, cost }))
  }

  /** Belongs at the end of a transaction. It is on disk at once, so that a crash can't forget what was spent. */
  reserve(payee: Payee, userId: string, amount: Amount): { settle(spent: Amount): void } {
    const { month, today } = this.#calendar
    const reservation = { provider: payee.name, baseUrl: payee.baseUrl, ...amount }
    this.#add(payee, userId, amount)
    this.#reserved.add(reservation)
    return {
      settle: ({ tokens, cost }) => {
        this.#reserved.delete(reservation)
        const calendar = this.#calendar
        const more = {
          tokens: Math.round(tokens) - (calendar.today === today ? amount.tokens : 0),
          cost: cost - (calendar.month === month ? amount.cost : 0),
        }
        tryWrite(() => this.#add(payee, userId, more))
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

  #isOf({ name, baseUrl }: Payee) {
    return (row: Pick<Row, 'provider' | 'baseUrl'>) =>
      row.provider === name || (row.baseUrl === baseUrl && !this.#names().includes(row.provider))
  }

  #rowOf(provider: string, userId: string): Row | undefined {
    return this.#current.find((row) => row.provider === provider && row.userId === userId)
  }

  #add({ name: provider, baseUrl }: Payee, userId: string, more: Amount): void {
    const { month, today } = this.#calendar
    const before = this.#rowOf(provider, userId)
    const tokens = Math.max(0, (before && before.day >= today ? before.tokens : 0) + more.tokens)
    this.#write({
      month,
      provider,
      baseUrl,
      userId,
      day: today,
      tokens,
      cost: Math.max(0, (before?.cost ?? 0) + more.cost),
    })
  }

  #write(row: Row): void {
    const before = this.#rowOf(row.provider, row.userId)
    const target = [table.month, table.provider, table.userId]
    this.#db.insert(table).values(row).onConflictDoUpdate({ target, set: row }).run()
    this.#rows = [...this.#rows.filter((each) => each !== before), row]
  }
}
