import { and, desc, eq, gt, isNotNull, isNull, lt, ne, or } from 'drizzle-orm'
import type { LogPage, ToolRunView } from '../../shared/api/records.ts'
import type { ApprovalsConfig } from '../../shared/config/tools.ts'
import type { Database } from './store/database.ts'
import { toolRuns as table } from './store/tables/tools.ts'
import { tryWrite } from './store/write-behind.ts'

export type ToolRun = typeof table.$inferSelect

const PAGE_SIZE = 50

/** The audit log. A writing call enters it before it starts, which is how its retry is known for one. */
export class ToolRuns {
  readonly #db: Database
  readonly #config: ApprovalsConfig

  constructor(db: Database, config: ApprovalsConfig) {
    this.#db = db
    this.#config = config
  }

  /** `alongside` is stored with it, or neither is. */
  begin(run: Omit<typeof table.$inferInsert, 'at'>, alongside?: () => void): number {
    return this.#db.transaction(() => {
      alongside?.()
      this.#db
        .delete(table)
        .where(lt(table.at, Date.now() - this.#config.keepRuns))
        .run()
      return this.#db
        .insert(table)
        .values({ ...run, at: Date.now() })
        .returning({ id: table.id })
        .get().id
    })
  }

  end(id: number, outcome: ToolRun['outcome'], ms: number): void {
    tryWrite(() => this.#db.update(table).set({ outcome, ms }).where(eq(table.id, id)).run())
  }

  /** ToolRuns of the same call that may have had their effect, and for which the person had no whole answer before `turnStart`. */
  earlier(fingerprint: string, turnStart: number): ToolRun[] {
    const unanswered = or(isNull(table.closedAt), gt(table.closedAt, turnStart))
    const same = and(this.#recent, eq(table.fingerprint, fingerprint), ne(table.outcome, 'failed'), unanswered)
    return this.#db.select().from(table).where(same).all()
  }

  /** The person has had a whole answer, so their next call is a new one. */
  close(identity: string, assistant: string): void {
    const own = and(eq(table.identity, identity), eq(table.assistant, assistant))
    const open = and(this.#recent, own, isNotNull(table.fingerprint), isNull(table.closedAt))
    tryWrite(() => this.#db.update(table).set({ closedAt: Date.now() }).where(open).run())
  }

  page(before = Number.MAX_SAFE_INTEGER): LogPage<ToolRunView> {
    const rows = this.#db
      .select()
      .from(table)
      .where(lt(table.id, before))
      .orderBy(desc(table.id))
      .limit(PAGE_SIZE)
      .all()
    return { data: rows.map(({ fingerprint, closedAt, ...shown }) => shown), next: rows[PAGE_SIZE - 1]?.id ?? null }
  }

  get #recent() {
    return gt(table.at, Date.now() - this.#config.expire)
  }
}
