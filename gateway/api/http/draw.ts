// What a request takes of the memory and the thread that everybody shares.
import type { Context } from 'hono'
import { BYTES_A_STEP } from '../../../shared/work.ts'
import type { Caller } from '../../state/people.ts'
import type { AppEnv } from './env.ts'
import type { Hold } from './request-memory.ts'

/** Unset on routes that need no key, and in the admin API. */
export const callerIfAny = (c: Context<AppEnv>): Caller | undefined => c.get('caller')

/** The request's part of the memory, which it has until its response is complete. */
export function holdOf(c: Context<AppEnv>): Hold {
  const known = c.get('hold')
  if (known) return known
  const { connection, intake } = c.env
  const hold = intake.memory.hold(callerIfAny(c)?.user.id ?? (c.get('isOwner') ? 'owners' : `at ${connection.address}`))
  c.set('hold', hold)
  connection.onClose(hold.release)
  return hold
}

/** Throws if the caller has had their share of work. */
export function drawWork(c: Context<AppEnv>, steps: number): void {
  const { work } = c.env.intake
  work.check(c.var.caller.user)
  work.charge(c.var.caller.user, steps)
}

/** Comes before stored data is read for a caller. Throws if that is past one of their shares. */
export function drawToRead(c: Context<AppEnv>, bytes: number): void {
  holdOf(c).growTo(bytes)
  drawWork(c, bytes / BYTES_A_STEP)
}
