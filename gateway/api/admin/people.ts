import { type Context, Hono } from 'hono'
import * as z from 'zod'
import { duration } from '../../../shared/config/values.ts'
import { Fault } from '../../../shared/faults.ts'
import type { People, UserFields } from '../../state/people.ts'
import type { UsageCounters } from '../../state/usage/counters.ts'
import type { AppEnv } from '../http/env.ts'
import { readBodyAs } from '../http/json.ts'
import { originOf } from '../http/origin.ts'
import { displayName, invitation, personView } from '../people-views.ts'

const amount = z.int().nonnegative()
const names = z.array(z.string().min(1).max(512)).max(500)

const changes = z
  .strictObject({
    name: displayName,
    owner: z.boolean(),
    requestsPerMinute: amount,
    concurrent: amount,
    tokensPerDay: amount.nullable(),
    cloud: z.boolean(),
    cloudTokensPerDay: amount,
    providers: names.nullable(),
    models: names.nullable(),
    tools: names,
    firstTokenMs: amount.nullable(),
  })
  .partial()

const newUser = changes.extend({ name: displayName, key: z.boolean().default(true) })
const keyChanges = z.strictObject({ trusted: z.boolean(), cloudNotice: z.boolean(), name: displayName }).partial()
const newKey = keyChanges.extend({ name: displayName })
const newInvitation = z.strictObject({ expires: duration.prefault('7d') })

export function peopleRoutes(people: People, counters: UsageCounters): Hono<AppEnv> {
  const credentialOf = (c: Context) => {
    const credential = people.credential(c.req.param('id') ?? '')
    if (!credential) throw new Fault('not_found', 'There is no such key or device.')
    return credential
  }

  return new Hono<AppEnv>()
    .get('/users', (c) => c.json({ data: people.all.map((user) => personView(people, counters, user)) }))
    .post('/users', async (c) => {
      const { key, ...fields } = await readBodyAs(c, newUser)
      const { id } = people.create(fields)
      return c.json({ id, key: key ? (await people.addKey(id, 'First key')).key : undefined })
    })
    .patch('/users/:id', async (c) => {
      const fields: UserFields = await readBodyAs(c, changes)
      return c.json(personView(people, counters, people.update(c.req.param('id'), fields)))
    })
    .delete('/users/:id', (c) => {
      people.remove(c.req.param('id'))
      return c.json({})
    })
    .post('/users/:id/invitations', async (c) => {
      const { expires } = await readBodyAs(c, newInvitation)
      const [id, device] = [c.req.param('id'), c.get('ownersDevice')]
      return c.json(await invitation(people, originOf(c), id, expires, device?.userId === id ? device.id : undefined))
    })
    .delete('/users/:id/invitations', (c) => {
      people.cancelInvitation(c.req.param('id'))
      return c.json({})
    })
    .post('/users/:id/keys', async (c) => {
      const { name, ...options } = await readBodyAs(c, newKey)
      return c.json(await people.addKey(c.req.param('id'), name, options))
    })
    .patch('/credentials/:id', async (c) => {
      const options = await readBodyAs(c, keyChanges)
      people.changeCredential(credentialOf(c), options)
      return c.json({})
    })
    .delete('/credentials/:id', (c) => {
      people.revoke(credentialOf(c).id)
      return c.json({})
    })
}
