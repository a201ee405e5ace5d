import { Hono } from 'hono'
import * as z from 'zod'
import { SECTIONS, type SettingsView } from '../../../shared/api/settings.ts'
import type { Planner } from '../../plan/planner.ts'
import type { Settings } from '../../state/settings/index.ts'
import type { Calendar } from '../../state/usage/calendar.ts'
import type { Providers } from '../../upstreams/cloud/providers.ts'
import { trialOf } from '../../upstreams/cloud/trial.ts'
import type { AppEnv } from '../http/env.ts'
import { readBodyAs } from '../http/json.ts'

const change = z.strictObject({
  section: z.enum(SECTIONS),
  name: z.string().trim().min(1).max(200),
  value: z.json(),
  base: z.json().optional(),
})
const consent = z.strictObject({ baseUrl: z.string() })

export function settingsRoutes(
  settings: Settings,
  providers: Providers,
  planner: Pick<Planner, 'names'>,
  calendar: Calendar,
): Hono<AppEnv> {
  const view = (): SettingsView => ({ entries: settings.views, timeZone: calendar.timeZone })

  function trials(name: string) {
    const config = settings.provider(name)
    return Promise.all(planner.names.modelsAt(config).map((model) => trialOf(providers.forTrial(config), model)))
  }

  return new Hono<AppEnv>()
    .get('/settings', (c) => c.json(view()))
    .patch('/settings', async (c) => c.json(await settings.set(await readBodyAs(c, change)).then(view)))
    .post('/providers/:name/on', async (c) => {
      const { baseUrl } = await readBodyAs(c, consent)
      return c.json(await settings.turnOn(c.req.param('name'), baseUrl).then(view))
    })
    .post('/providers/:name/off', async (c) => c.json(await settings.turnOff(c.req.param('name')).then(view)))
    .post('/providers/:name/up', async (c) => c.json(await settings.moveUp(c.req.param('name')).then(view)))
    .post('/providers/:name/test', async (c) => c.json({ data: await trials(c.req.param('name')) }))
}
