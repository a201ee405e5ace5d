import { and, count, eq, gt, isNull, lt, ne, or } from 'drizzle-orm'
import { onAbort } from '../../shared/abort.ts'
import { newId } from '../../shared/chat.ts'
import { Fault } from '../../shared/faults.ts'
import type { Caller } from './people.ts'
import type { Database } from './store/database.ts'
import { approvals as table } from './store/tables/tools.ts'

export type Approval = typeof table.$inferSelect
export type Decision = Exclude<Approval['state'], 'pending'>
/** The exact call that consent is about. */
export type Asked = Pick<Approval, 'assistant' | 'server' | 'tool' | 'arguments'>

const MAX_OPEN = 100

/** What people were asked, and what they said. */
export class Approvals {
  readonly #db: Database
  readonly #lifetimeMs: number
  readonly #waiting = new Set<{ id: string; wake(): void }>()

  constructor(db: Database, lifetimeMs: number) {
    this.#db = db
    this.#lifetimeMs = lifetimeMs
  }

  /** A signed-in person also answers for the end users behind their trusted keys, who have no sign-in of their own. */
  visibleTo(caller: Caller): Approval[] {
    return this.#live(
      caller.credential.kind === 'device' ? eq(table.userId, caller.user.id) : eq(table.identity, caller.identity),
    )
  }

  of({ identity }: Caller): Approval[] {
    return this.#live(eq(table.identity, identity))
  }

  /** What holds for this call, if it has been asked about. A refusal of these very arguments outranks "always". */
  find(caller: Caller, asked: Asked): Approval | undefined {
    const about = this.of(caller).filter(({ server, tool }) => server === asked.server && tool === asked.tool)
    const exact = about.find((each) => each.arguments === asked.arguments)
    return (exact?.state === 'deny' ? exact : about.find(({ state }) => state === 'always')) ?? exact
  }

  ask(caller: Caller, asked: Asked): Approval {
    this.#db.delete(table).where(lt(table.expiresAt, Date.now())).run()
    const open = and(eq(table.userId, caller.user.id), ne(table.state, 'always'))
    if ((this.#db.select({ count: count() }).from(table).where(open).get()?.count ?? 0) >= MAX_OPEN)
      throw new Fault('rate_limited', `${MAX_OPEN} approvals are already open. Answer them, or let them expire.`, {
        retryAfter: 60,
      })
    const row = {
      ...asked,
      id: newId('apr_'),
      userId: caller.user.id,
      identity: caller.identity,
      state: 'pending',
    } as const
    return this.#db
      .insert(table)
      .values({ ...row, expiresAt: Date.now() + this.#lifetimeMs })
      .returning()
      .get()
  }

  /** The same decision again, as from a double click, changes nothing. */
  decide(caller: Caller, id: string, state: Decision): void {
    const approval = this.#own(caller, id)
    if (approval.state === state) return
    if (approval.state !== 'pending') throw new Fault('conflict', 'That has already been decided otherwise.')
    const fields =
      state === 'always' ? { arguments: '', expiresAt: null } : { expiresAt: Date.now() + this.#lifetimeMs }
    this.#db
      .update(table)
      .set({ state, ...fields })
      .where(eq(table.id, id))
      .run()
    this.#wake(id)
  }

  withdraw(caller: Caller, id: string): void {
    this.useUp(this.#own(caller, id))
    this.#wake(id)
  }

  useUp({ id }: Approval): void {
    this.#db.delete(table).where(eq(table.id, id)).run()
  }

  /** For a call that never started. */
  giveBack(approval: Approval): void {
    this.#db.insert(table).values(approval).onConflictDoNothing().run()
  }

  /** Ends at a decision, at the approval's expiry, or after `limitMs`. */
  async untilDecided({ id, expiresAt }: Approval, limitMs: number, signal: AbortSignal): Promise<void> {
    if (this.#live(eq(table.id, id))[0]?.state !== 'pending') return
    const { promise, resolve } = Promise.withResolvers<void>()
    const waiter = { id, wake: resolve }
    const timer = setTimeout(resolve, Math.min(limitMs, (expiresAt ?? 0) - Date.now()))
    const stopListening = onAbort(signal, resolve)
    this.#waiting.add(waiter)
    await promise
    this.#waiting.delete(waiter)
    clearTimeout(timer)
    stopListening()
    signal.throwIfAborted()
  }

  #wake(id: string): void {
    for (const waiter of this.#waiting) if (waiter.id === id) waiter.wake()
  }

  #own(caller: Caller, id: string): Approval {
    const approval = this.visibleTo(caller).find((each) => each.id === id)
    if (!approval) throw new Fault('not_found', 'You have no such approval. It may have expired or been used.')
    return approval
  }

  #live(where: ReturnType<typeof eq>): Approval[] {
    const unexpired = or(isNull(table.expiresAt), gt(table.expiresAt, Date.now()))
    return this.#db.select().from(table).where(and(where, unexpired)).all()
  }
}
