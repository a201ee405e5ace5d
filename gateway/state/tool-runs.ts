import { and, desc, eq, gt, isNull, lt, ne, or } from 'drizzle-orm'
import type { LogPage, ToolRunView } from '../../shared/api/records.ts'
import { abridged, targetOf } from '../../shared/call-view.ts'
import type { ApprovalsConfig } from '../../shared/config/tools.ts'
import type { Caller } from './people.ts'
import { PAGE_SIZE } from './records/index.ts'
import type { Database } from './store/database.ts'
import { toolRuns as table } from './store/tables/tools.ts'
import { tryWrite } from './store/write-behind.ts'
import { endUserOf } from './usage/shares.ts'

export type ToolRun = typeof table.$inferSelect

type Call = Pick<ToolRun, 'assistant' | 'server' | 'tool' | 'arguments'>
type NewRun = Call & Pick<ToolRun, 'consent'> & Partial<Pick<ToolRun, 'fingerprint' | 'request' | 'outcome'>>

const AUDITED_CHARACTERS = 2000

/** The audit log. A writing call enters it before it starts, which is how its retry is known for one. */
export class ToolRuns {
  readonly #db: Database
  readonly #config: () => ApprovalsConfig

  constructor(db: Database, config: () => ApprovalsConfig) {
    this.#db = db
    this.#config = config
  }

  /** `alongside` is stored with it, or neither is. */
  begin({ identity, user }: Caller, run: NewRun, alongside?: () => void): number {
    const text = run.arguments && abridged(run.arguments, AUDITED_CHARACTERS)
    return this.#db.transaction(() => {
      alongside?.()
      this.#db
        .delete(table)
        .where(lt(table.at, Date.now() - this.#config().keepRuns))
        .run()
      return this.#db
        .insert(table)
        .values({ outcome: 'unknown', ...run, identity, person: user.name, arguments: text, at: Date.now() })
        .returning({ id: table.id })
        .get().id
    })
  }

  /** Logs a call that the person denied, or had no right to. */
  refuse(caller: Caller, { assistant, server, tool, arguments: text }: Call): void {
    tryWrite(() =>
      this.begin(caller, { assistant, server, tool, arguments: text, consent: 'denied', outcome: 'not_run' }),
    )
  }

  end(id: number, outcome: ToolRun['outcome'], ms: number): void {
    tryWrite(() => this.#db.update(table).set({ outcome, ms }).where(eq(table.id, id)).run())
  }

  /**
   * A request's writes that may have had their effect, and whose answer had not arrived by `since`.
   * Unless the sender named the request, the same words count as a retry only for a while.
   */
  unanswered(request: string, since: number, isNamed: boolean): ToolRun[] {
    const isOpen = or(isNull(table.closedAt), gt(table.closedAt, since))
    const isRecent = isNamed ? undefined : gt(table.at, Date.now() - this.#config().expire)
    const own = and(eq(table.request, request), ne(table.outcome, 'failed'), isOpen, isRecent)
    return this.#db.select().from(table).where(own).orderBy(table.id).all()
  }

  /** The request's answer has arrived. */
  close(request: string): void {
    tryWrite(() => this.#db.update(table).set({ closedAt: Date.now() }).where(openOf(request)).run())
  }

  /** Another request goes on where one stopped. */
  handOver(from: string, to: string): void {
    this.#db.update(table).set({ request: to }).where(openOf(from)).run()
  }

  page(before = Number.MAX_SAFE_INTEGER): LogPage<ToolRunView> {
    const rows = this.#db
      .select()
      .from(table)
      .where(lt(table.id, before))
      .orderBy(desc(table.id))
      .limit(PAGE_SIZE)
      .all()
    return { data: rows.map(viewOf), next: rows[PAGE_SIZE - 1]?.id ?? null }
  }
}

const openOf = (request: string) => and(eq(table.request, request), isNull(table.closedAt))

const viewOf = ({ fingerprint, closedAt, request, ...shown }: ToolRun): ToolRunView => ({
  ...shown,
  endUser: endUserOf(shown.identity),
  target: targetOf(shown.arguments ?? ''),
})
