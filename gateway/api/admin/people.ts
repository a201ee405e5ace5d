import { type Context, Hono } from 'hono'
import * as z from 'zod'
import { duration } from '../../../shared/config/values.ts'
import { Fault } from '../../../shared/faults.ts'
import type { AppEnv, Services } from '../../services.ts'
import type { UserFields } from '../../state/people.ts'
import { readBodyAs } from '../http/json.ts'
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
    models: names.nullable(),
    tools: names,
    firstTokenMs: amount.nullable(),
  })
  .partial()

const newUser = changes.extend({ name: displayName, key: z.boolean().default(true) })
const newKey = z.strictObject({ name: displayName, trusted: z.boolean().default(false) })
const newInvitation = z.strictObject({ expires: duration.prefault('7d') })

export function peopleRoutes(services: Services): Hono<AppEnv> {
  const { access } = services
  const { people } = access
  const credentialOf = (c: Context) => {
    const credential = people.credential(c.req.param('id') ?? '')
    if (!credential) throw new Fault('not_found', 'There is no such key or device.')
    return credential
  }

  return new Hono<AppEnv>()
    .get('/users', (c) => c.json({ data: people.all.map((user) => personView(access, user)) }))
    .post('/users', async (c) => {
      const { key, ...fields } = await readBodyAs(c, newUser)
      const { id } = people.create(fields)
      return c.json({ id, key: key ? (await people.addKey(id, 'First key')).key : undefined })
    })
    .patch('/users/:id', async (c) => {
      const fields: UserFields = await readBodyAs(c, changes)
      return c.json(personView(access, people.update(c.req.param('id'), fields)))
    })
    .delete('/users/:id', (c) => {
      people.remove(c.req.param('id'))
      return c.json({})
    })
    .post('/users/:id/invitations', async (c) => {
      const { expires } = await readBodyAs(c, newInvitation)
      return c.json(await invitation(c, services, c.req.param('id'), expires))
    })
    .post('/users/:id/keys', async (c) => {
      const { name, trusted } = await readBodyAs(c, newKey)
      return c.json(await people.addKey(c.req.param('id'), name, trusted))
    })
    .patch('/credentials/:id', async (c) => {
      const { trusted } = await readBodyAs(c, z.strictObject({ trusted: z.boolean() }))
      people.setTrusted(credentialOf(c), trusted)
      return c.json({})
    })
    .delete('/credentials/:id', (c) => {
      people.revoke(credentialOf(c).id)
      return c.json({})
    })
}
