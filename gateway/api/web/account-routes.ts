// What a member does about their own account.
import { type Context, Hono } from 'hono'
import * as z from 'zod'
import { MAX_INSTRUCTION_CHARACTERS, type Me } from '../../../shared/api/people.ts'
import { Fault } from '../../../shared/faults.ts'
import type { Caller, People } from '../../state/people.ts'
import type { Authenticator } from '../auth/authenticator.ts'
import { refuseCrossSite } from '../auth/cookie.ts'
import type { AppEnv } from '../http/env.ts'
import { readBodyAs } from '../http/json.ts'
import { clientAddress, isEncrypted, originOf } from '../http/origin.ts'
import { displayName, invitation } from '../people-views.ts'
import { checkBase, language } from './submission.ts'
import type { Windows } from './windows.ts'

const DEVICE_LINK_MS = 15 * 60_000

const joining = z.object({ token: z.string(), device: displayName.default('Browser'), language: language.nullish() })
/** `base` is the text of the instructions that the page last had. */
const ownChanges = z
  .strictObject({
    language: language.nullable(),
    instructions: z.string().trim().max(MAX_INSTRUCTION_CHARACTERS),
    base: z.string(),
  })
  .partial()
const keyChanges = z.object({ cloudNotice: z.boolean(), name: displayName }).partial()
const newKey = keyChanges.extend({ name: displayName })

interface Parts {
  auth: Authenticator
  people: People
  windows: Windows
  meOf(caller: Caller, address: string): Me
}

export function accountRoutes({ auth, people, windows, meOf }: Parts): Hono<AppEnv> {
  const remember = (c: Context, deviceId: string) => auth.cookie.write(c, deviceId, isEncrypted(c))
  function changed(c: Context<AppEnv>, reply: object): Response {
    windows.refresh(c.var.caller.user.id)
    return c.json(reply)
  }
  const ownCredential = (c: Context<AppEnv>) => {
    const credential = people.credential(c.req.param('id') ?? '')
    if (credential?.userId !== c.var.caller.user.id) throw new Fault('not_found', 'You have no such key or device.')
    return credential
  }

  return new Hono<AppEnv>()
    .post('/app/api/join', async (c) => {
      refuseCrossSite(c)
      const { token, device, ...chosen } = await readBodyAs(c, joining)
      auth.wrongLinks.check(clientAddress(c))
      const credential = await people.accept(token, device)
      const spent = new Fault('expired', 'This link has expired or was already used. Ask for a new one.')
      if (!credential) throw auth.wrongLinks.failed(clientAddress(c), spent)
      people.update(credential.userId, chosen)
      // Its cookie is about to be replaced, and any page that is still open under it has to end.
      const replaced = await auth.cookie.read(c)
      if (replaced) people.revoke(replaced)
      await remember(c, credential.id)
      return c.json({})
    })
    .get('/app/api/me', auth.member, async (c) => {
      const { caller } = c.var
      await remember(c, caller.credential.id)
      return c.json(meOf(caller, originOf(c)))
    })
    .patch('/app/api/me', auth.member, async (c) => {
      const { base, ...fields } = await readBodyAs(c, ownChanges)
      const { user } = c.var.caller
      if (fields.instructions !== user.instructions) checkBase({ base }, user.instructions)
      people.update(user.id, fields)
      return changed(c, {})
    })
    .post('/app/api/invitations', auth.member, async (c) => {
      const { user, credential } = c.var.caller
      return changed(c, await invitation(people, originOf(c), user.id, DEVICE_LINK_MS, credential.id))
    })
    .delete('/app/api/invitations', auth.member, (c) => {
      people.cancelInvitation(c.var.caller.user.id)
      return changed(c, {})
    })
    .post('/app/api/keys', auth.member, async (c) => {
      const { name, ...options } = await readBodyAs(c, newKey)
      return changed(c, await people.addKey(c.var.caller.user.id, name, options))
    })
    .patch('/app/api/credentials/:id', auth.member, async (c) => {
      const changes = await readBodyAs(c, keyChanges)
      people.changeCredential(ownCredential(c), changes)
      return changed(c, {})
    })
    .delete('/app/api/credentials/:id', auth.member, (c) => {
      const { id } = ownCredential(c)
      people.revoke(id)
      if (id === c.var.caller.credential.id) auth.cookie.clear(c)
      return changed(c, {})
    })
}
