// What a member does about their own account.
import { type Context, Hono } from 'hono'
import * as z from 'zod'
import { Fault } from '../../../shared/faults.ts'
import type { ModelListing } from '../../plan/names.ts'
import type { AppEnv, Services } from '../../services.ts'
import { refuseCrossSite } from '../auth/cookie.ts'
import { readBodyAs } from '../http/json.ts'
import { clientAddress, isEncrypted } from '../http/origin.ts'
import { displayName, invitation, type PersonView, personView } from '../people-views.ts'

const DEVICE_LINK_MS = 15 * 60_000

const joining = z.object({ token: z.string(), device: displayName.default('Browser') })

export interface Me extends PersonView {
  deviceId: string
  offered: ModelListing[]
  /** The host that cloud answers come from, if this person may get them. */
  provider: string | null
}

export function accessRoutes(services: Services): Hono<AppEnv> {
  const { access, config, inference } = services
  const { people, doors } = access
  const remember = (c: Context, deviceId: string) => doors.cookie.write(c, deviceId, isEncrypted(c))

  return new Hono<AppEnv>()
    .post('/app/api/join', async (c) => {
      refuseCrossSite(c)
      const { token, device } = await readBodyAs(c, joining)
      doors.signIns.check(clientAddress(c))
      const credential = await people.accept(token, device)
      const spent = new Fault('expired', 'This link has expired or was already used. Ask for a new one.')
      if (!credential) throw doors.signIns.failed(clientAddress(c), spent)
      await remember(c, credential.id)
      return c.json({})
    })
    .get('/app/api/me', doors.member, async (c) => {
      const { caller } = c.var
      await remember(c, caller.credentialId)
      return c.json({
        ...personView(access, caller.user),
        deviceId: caller.credentialId,
        offered: inference.models(caller),
        provider: config.cloud && caller.user.cloud ? new URL(config.cloud.baseUrl).host : null,
      } satisfies Me)
    })
    .post('/app/api/invitations', doors.member, async (c) =>
      c.json(await invitation(c, services, c.var.caller.user.id, DEVICE_LINK_MS)),
    )
    .post('/app/api/keys', doors.member, async (c) => {
      const { name } = await readBodyAs(c, z.object({ name: displayName }))
      return c.json(await people.addKey(c.var.caller.user.id, name))
    })
    .delete('/app/api/credentials/:id', doors.member, (c) => {
      const { caller } = c.var
      const credential = people.credential(c.req.param('id') ?? '')
      if (credential?.userId !== caller.user.id) throw new Fault('not_found', 'You have no such key or device.')
      people.revoke(credential.id)
      if (credential.id === caller.credentialId) doors.cookie.clear(c)
      return c.json({})
    })
}
