import { and, count, eq, gt, isNull, lt, ne, or } from 'drizzle-orm'
import { onAbort } from '../../shared/abort.ts'
import { newId } from '../../shared/chat.ts'
import { Fault } from '../../shared/faults.ts'
import type { Caller } from './people.ts'
import type { Database } from './store/database.ts'
import { approvals as table } from './store/tables/tools.ts'

export type Approval = typeof table.$inferSelect
export type Decision = Exclude<Approval['state'], 'pending'>
/** The exact call that consent is about, and where it comes from. */
export type Asked = Pick<Approval, 'assistant' | 'server' | 'tool' | 'arguments' | 'request' | 'conversationId'>

const MAX_OPEN = 100
/** After this, the same words again are a fresh request, and the person is asked anew. */
const REFUSAL_MS = 5 * 60_000
/** How long a client with an approval screen is kept waiting for its person. */
const WAIT_MS = 10 * 60_000

const alwaysOf = ({ identity, server, tool }: Approval) =>
  and(eq(table.identity, identity), eq(table.server, server), eq(table.tool, tool), eq(table.state, 'always'))

/** What people were asked, and what they said. */
export class Approvals {
  readonly #db: Database
  readonly #lifetimeMs: () => number
  readonly #waiting = new Set<{ id: string; wake(): void }>()
  #isStopping = false

  constructor(db: Database, lifetimeMs: () => number) {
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

  /** What the person has said about this call. A refusal of this very request outranks "always". */
  decided(caller: Caller, asked: Asked, ignoresAlways = false): Approval | undefined {
    const all = this.#ofTool(caller, asked)
    const exact = all.filter((each) => each.arguments === asked.arguments)
    return (
      exact.find((each) => each.state === 'deny' && each.request === asked.request && this.#isFresh(each)) ??
      exact.find(({ state }) => state === 'once') ??
      all.find(({ state }) => state === 'always' && !ignoresAlways)
    )
  }

  /** The person is asked, unless this request has asked them already. */
  pending(caller: Caller, asked: Asked): Approval {
    const isOwn = ({ state, request, arguments: text }: Approval) =>
      state === 'pending' && request === asked.request && text === asked.arguments
    return this.#ofTool(caller, asked).find(isOwn) ?? this.ask(caller, asked)
  }

  #ofTool(caller: Caller, asked: Asked): Approval[] {
    return this.of(caller).filter(({ server, tool }) => server === asked.server && tool === asked.tool)
  }

  #isFresh({ expiresAt }: Approval): boolean {
    const decidedAt = (expiresAt ?? 0) - this.#lifetimeMs()
    return Date.now() - decidedAt < REFUSAL_MS
  }

  ask(caller: Caller, asked: Asked): Approval {
    this.#db.delete(table).where(lt(table.expiresAt, Date.now())).run()
    const open = and(eq(table.userId, caller.user.id), ne(table.state, 'always'))
    if ((this.#db.select({ count: count() }).from(table).where(open).get()?.count ?? 0) >= MAX_OPEN)
      throw new Fault('rate_limited', `${MAX_OPEN} approvals are already open. Answer them, or let them expire.`, {
        problem: 'too_many_approvals',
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
      .values({ ...row, expiresAt: Date.now() + this.#lifetimeMs() })
      .returning()
      .get()
  }

  /**
   * Returns the approval as it was asked. The same decision again, as from a double click, returns nothing.
   * "Always" allows this call once, so that its request can go on, and adds a row for all later calls.
   */
  decide(caller: Caller, id: string, decision: Decision): Approval | undefined {
    const approval = this.#own(caller, id)
    const state = decision === 'always' ? 'once' : decision
    if (
      approval.state === state &&
      (decision !== 'always' || this.#db.select().from(table).where(alwaysOf(approval)).get())
    )
      return undefined
    if (approval.state !== 'pending')
      throw new Fault('conflict', 'That has already been decided otherwise.', { problem: 'approval_gone' })
    const { userId, identity, assistant, server, tool } = approval
    const always = {
      id: newId('apr_'),
      userId,
      identity,
      assistant,
      server,
      tool,
      arguments: '',
      state: 'always',
    } as const
    this.#db.transaction(() => {
      this.change(approval, { state, expiresAt: Date.now() + this.#lifetimeMs() })
      if (decision !== 'always') return
      this.#db.delete(table).where(alwaysOf(approval)).run()
      this.#db.insert(table).values(always).run()
    })
    this.#wake(id)
    return approval
  }

  withdraw(caller: Caller, id: string): void {
    const approval = this.#own(caller, id)
    if (approval.state === 'always') this.#db.delete(table).where(alwaysOf(approval)).run()
    else this.useUp(approval)
    this.#wake(id)
  }

  /** For a web conversation that has gone on without a decision, or has been deleted. */
  withdrawFrom(conversationId: string): void {
    this.#db.delete(table).where(eq(table.conversationId, conversationId)).run()
  }

  change({ id }: Approval, fields: Partial<Approval>): void {
    this.#db.update(table).set(fields).where(eq(table.id, id)).run()
  }

  useUp({ id }: Approval): void {
    this.#db.delete(table).where(eq(table.id, id)).run()
  }

  /** For a call that never started. */
  giveBack(approval: Approval): void {
    this.#db.insert(table).values(approval).onConflictDoNothing().run()
  }

  /** Ends at a decision, at the approval's expiry, after ten minutes, or at a shutdown. */
  async untilDecided({ id, expiresAt }: Approval, signal: AbortSignal): Promise<void> {
    if (this.#isStopping || this.#live(eq(table.id, id))[0]?.state !== 'pending') return
    const { promise, resolve } = Promise.withResolvers<void>()
    const waiter = { id, wake: resolve }
    const timer = setTimeout(resolve, Math.min(WAIT_MS, (expiresAt ?? 0) - Date.now()))
    const stopListening = onAbort(signal, resolve)
    this.#waiting.add(waiter)
    await promise
    this.#waiting.delete(waiter)
    clearTimeout(timer)
    stopListening()
    signal.throwIfAborted()
  }

  stopWaiting(): void {
    this.#isStopping = true
    for (const waiter of this.#waiting) waiter.wake()
  }

  #wake(id: string): void {
    for (const waiter of this.#waiting) if (waiter.id === id) waiter.wake()
  }

  #own(caller: Caller, id: string): Approval {
    const approval = this.visibleTo(caller).find((each) => each.id === id)
    if (!approval)
      throw new Fault('not_found', 'You have no such approval. It may have expired or been used.', {
        problem: 'approval_gone',
      })
    return approval
  }

  #live(where: ReturnType<typeof eq>): Approval[] {
    const unexpired = or(isNull(table.expiresAt), gt(table.expiresAt, Date.now()))
    return this.#db.select().from(table).where(and(where, unexpired)).all()
  }
}
