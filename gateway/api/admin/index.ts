import { Hono } from 'hono'
import * as z from 'zod'
import type { RequestRecord } from '../../../shared/api/records.ts'
import { Fault } from '../../../shared/faults.ts'
import type { AppEnv, Services } from '../../services.ts'
import { statsOf } from '../../state/records/stats.ts'
import { check, readBodyAs } from '../http/json.ts'
import { displayName } from '../people-views.ts'
import { backupRoutes } from './backup.ts'
import { metricsText } from './metrics.ts'
import { peopleRoutes } from './people.ts'
import { statusOf } from './status.ts'

const whole = z.coerce.number().int().positive()
const statsQuery = z.object({ hours: whole.max(24 * 366).default(24) })
const logQuery = z.object({
  before: whole.optional(),
  user: z.string().optional(),
  only: z.enum(['cloud', 'failed']).optional(),
})

const FILTERS = {
  cloud: ({ cloudTokens, reason }: RequestRecord) => cloudTokens > 0 || reason !== null,
  failed: ({ fault }: RequestRecord) => fault !== null,
}

export function adminRoutes(services: Services): Hono<AppEnv> {
  const { access, hosts, records, assistants } = services
  const api = new Hono<AppEnv>()
    .use(access.doors.owner)
    .route('/', peopleRoutes(services))
    .route('/', backupRoutes(services))
    .get('/hosts', (c) => c.json({ data: hosts.list() }))
    .post('/hosts', async (c) =>
      c.json(await hosts.create((await readBodyAs(c, z.strictObject({ name: displayName }))).name)),
    )
    .delete('/hosts/:id', (c) => {
      if (!hosts.remove(c.req.param('id'))) throw new Fault('not_found', 'There is no such host.')
      return c.json({})
    })
    .get('/status', async (c) => {
      if (c.req.query('probe')) await assistants.servers.ready()
      return c.json(statusOf(services))
    })
    .get('/stats', (c) => c.json(statsOf(records, check(statsQuery, c.req.query()).hours)))
    .get('/requests', (c) => {
      const { before, user, only } = check(logQuery, c.req.query())
      return c.json(
        records.page(before, (record) => (!user || record.userId === user) && (!only || FILTERS[only](record))),
      )
    })
    .get('/tool-runs', (c) => c.json(assistants.runs.page(check(logQuery, c.req.query()).before)))

  return new Hono<AppEnv>()
    .route('/admin/api', api)
    .get('/metrics', access.doors.owner, (c) =>
      c.body(metricsText(services), 200, { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' }),
    )
}
