// What a member does about their own account.
import { type Context, Hono } from 'hono'
import * as z from 'zod'
import type { Me } from '../../../shared/api/people.ts'
import { Fault } from '../../../shared/faults.ts'
import type { Planner } from '../../plan/planner.ts'
import type { People } from '../../state/people.ts'
import type { UsageCounters } from '../../state/usage/counters.ts'
import type { Authenticator } from '../auth/authenticator.ts'
import { refuseCrossSite } from '../auth/cookie.ts'
import type { AppEnv } from '../http/env.ts'
import { readBodyAs } from '../http/json.ts'
import { clientAddress, isEncrypted, originOf } from '../http/origin.ts'
import { displayName, invitation, personView } from '../people-views.ts'

const DEVICE_LINK_MS = 15 * 60_000

const joining = z.object({ token: z.string(), device: displayName.default('Browser') })
const keyChanges = z.object({ cloudNotice: z.boolean().optional() })
const newKey = keyChanges.extend({ name: displayName })

interface Parts {
  auth: Authenticator
  people: People
  counters: UsageCounters
  planner: Planner
  publicUrl?: string
}

export function accountRoutes({ auth, people, counters, planner, publicUrl }: Parts): Hono<AppEnv> {
  const remember = (c: Context, deviceId: string) => auth.cookie.write(c, deviceId, isEncrypted(c))
  const ownCredential = (c: Context<AppEnv>) => {
    const credential = people.credential(c.req.param('id') ?? '')
    if (credential?.userId !== c.var.caller.user.id) throw new Fault('not_found', 'You have no such key or device.')
    return credential
  }

  return new Hono<AppEnv>()
    .post('/app/api/join', async (c) => {
      refuseCrossSite(c)
      const { token, device } = await readBodyAs(c, joining)
      auth.signIns.check(clientAddress(c))
      const credential = await people.accept(token, device)
      const spent = new Fault('expired', 'This link has expired or was already used. Ask for a new one.')
      if (!credential) throw auth.signIns.failed(clientAddress(c), spent)
      await remember(c, credential.id)
      return c.json({})
    })
    .get('/app/api/me', auth.member, async (c) => {
      const { caller } = c.var
      await remember(c, caller.credential.id)
      return c.json({
        ...personView(people, counters, caller.user),
        deviceId: caller.credential.id,
        offered: planner.listings(caller),
        provider: planner.providersOf(caller)[0] ?? null,
      } satisfies Me)
    })
    .post('/app/api/invitations', auth.member, async (c) =>
      c.json(await invitation(people, originOf(c, publicUrl), c.var.caller.user.id, DEVICE_LINK_MS)),
    )
    .post('/app/api/keys', auth.member, async (c) => {
      const { name, ...options } = await readBodyAs(c, newKey)
      return c.json(await people.addKey(c.var.caller.user.id, name, options))
    })
    .patch('/app/api/credentials/:id', auth.member, async (c) => {
      const changes = await readBodyAs(c, keyChanges)
      people.changeKey(ownCredential(c), changes)
      return c.json({})
    })
    .delete('/app/api/credentials/:id', auth.member, (c) => {
      const { id } = ownCredential(c)
      people.revoke(id)
      if (id === c.var.caller.credential.id) auth.cookie.clear(c)
      return c.json({})
    })
}
