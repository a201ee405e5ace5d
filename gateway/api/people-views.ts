import type { Context } from 'hono'
import * as z from 'zod'
import type { Access } from '../access/index.ts'
import type { Services } from '../services.ts'
import type { User } from '../state/people.ts'
import { originOf } from './http/origin.ts'

export const displayName = z
  .string()
  .trim()
  .min(1, 'write a name')
  .max(60)
  .regex(/^[^\p{Cc}\u202a-\u202e\u2066-\u2069]*$/u, 'leave out control characters')

/** A person with their keys, devices and use today, that of their end users included. */
export function personView({ people, meters }: Access, user: User) {
  const own = meters.all.filter(({ identity }) => identity.split('/')[0] === user.id)
  const sum = (field: 'tokens' | 'cloudTokens') => own.reduce((total, meter) => total + meter[field], 0)
  return {
    ...user,
    credentials: people.credentialsOf(user.id),
    today: { tokens: sum('tokens'), cloudTokens: sum('cloudTokens') },
  }
}

export type PersonView = ReturnType<typeof personView>

export interface Invitation {
  link: string
  expiresAt: number
}

/** The token is in the fragment, which browsers and link previews never send. */
export async function invitation(
  c: Context,
  { access, config }: Pick<Services, 'access' | 'config'>,
  userId: string,
  lifetimeMs: number,
): Promise<Invitation> {
  const { token, expiresAt } = await access.people.invite(userId, lifetimeMs)
  return { link: `${originOf(c, config)}/join#${token}`, expiresAt }
}
