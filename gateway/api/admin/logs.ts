import { Hono } from 'hono'
import * as z from 'zod'
import { OUTCOMES, outcomeOf, type RequestRecord } from '../../../shared/api/records.ts'
import type { Departures } from '../../state/departures.ts'
import type { Records } from '../../state/records/index.ts'
import { statsOf } from '../../state/records/stats.ts'
import type { ToolRuns } from '../../state/tool-runs.ts'
import type { AppEnv } from '../http/env.ts'
import { check } from '../http/json.ts'

const whole = z.coerce.number().int().positive()
const statsQuery = z.object({ hours: whole.max(24 * 366).default(24) })
const logQuery = z.object({
  before: whole.optional(),
  user: z.string().optional(),
  only: z.enum(['cloud', 'failed']).optional(),
  outcome: z.enum(OUTCOMES).optional(),
})

export const logRoutes = (records: Records, departures: Departures, toolRuns: ToolRuns) =>
  new Hono<AppEnv>()
    .get('/stats', (c) => c.json(statsOf(records, check(statsQuery, c.req.query()).hours)))
    .get('/requests', (c) => {
      const { before, user, only, outcome = only } = check(logQuery, c.req.query())
      if (only === 'cloud') return c.json(departures.page(before, user))
      const isWanted = (record: RequestRecord) =>
        (!user || record.userId === user) && (!outcome || outcomeOf(record) === outcome)
      return c.json(records.page(before, isWanted))
    })
    .get('/tool-runs', (c) => c.json(toolRuns.page(check(logQuery, c.req.query()).before)))
