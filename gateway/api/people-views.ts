// What the web app's and the admin's routes share about people.
import * as z from 'zod'
import type { Invitation, Me, PersonView } from '../../shared/api/people.ts'
import type { Planner } from '../plan/planner.ts'
import type { Caller, People, User } from '../state/people.ts'
import type { UsageCounters } from '../state/usage/counters.ts'
import { personOf } from '../state/usage/shares.ts'

export const displayName = z
  .string()
  .trim()
  .min(1, 'write a name')
  .max(60)
  .regex(/^[^\p{Cc}\u202a-\u202e\u2066-\u2069]*$/u, 'leave out control characters')

/** Their use today includes that of their end users. */
export function personView(people: People, counters: UsageCounters, user: User): PersonView {
  const own = counters.all.filter(({ identity }) => personOf(identity) === user.id)
  const sum = (field: 'tokens' | 'cloudTokens') => own.reduce((total, counter) => total + counter[field], 0)
  const { instructions, language, ...shown } = user
  return {
    ...shown,
    credentials: people.credentialsOf(user.id),
    invitedUntil: people.invitedUntil(user.id),
    today: { tokens: sum('tokens'), cloudTokens: sum('cloudTokens') },
  }
}

export const meView = (
  people: People,
  counters: UsageCounters,
  planner: Planner,
  caller: Caller,
  address: string,
): Me => ({
  ...personView(people, counters, caller.user),
  language: caller.user.language,
  instructions: caller.user.instructions,
  deviceId: caller.credential.id,
  offered: planner.listings(caller),
  defaultModel: planner.names.defaultModel,
  mayGoTo: planner.providersOf(caller),
  address,
})

/** The token is in the fragment, which browsers and link previews never send. */
export async function invitation(
  people: People,
  origin: string,
  userId: string,
  lifetimeMs: number,
  deviceId?: string,
): Promise<Invitation> {
  const { token, expiresAt } = await people.invite(userId, lifetimeMs, deviceId)
  return { link: `${origin}/join#${token}`, expiresAt }
}
