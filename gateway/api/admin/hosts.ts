import { Hono } from 'hono'
import * as z from 'zod'
import type { HostView, JobView } from '../../../shared/api/status.ts'
import { Fault } from '../../../shared/faults.ts'
import type { Queues } from '../../policies/queue/index.ts'
import { aidsAt } from '../../upstreams/home/engine.ts'
import type { Host } from '../../upstreams/home/host.ts'
import type { Hosts } from '../../upstreams/home/hosts.ts'
import type { AppEnv } from '../http/env.ts'
import { readBodyAs } from '../http/json.ts'
import { originOf } from '../http/origin.ts'
import { displayName } from '../people-views.ts'

const newHost = z.strictObject({ name: displayName })

export const hostRoutes = (hosts: Hosts, hostViews: () => HostView[]) =>
  new Hono<AppEnv>()
    .get('/hosts', (c) => c.json({ data: hostViews() }))
    .post('/hosts', async (c) => {
      const { name } = await readBodyAs(c, newHost)
      return c.json({ ...(await hosts.create(name)), gateway: originOf(c) })
    })
    .delete('/hosts/:id', (c) => {
      if (!hosts.remove(c.req.param('id'))) throw new Fault('not_found', 'There is no such host.')
      return c.json({})
    })

const jobView = ({ person, model, kind, since }: JobView): JobView => ({ person, model, kind, since })

export function hostView(host: Host, queues: Queues): HostView {
  const { row, online, inventory, models } = host
  const { queue, slicer } = queues.of(host)
  const all = [...models.values()]
  const embeds = slicer.jobs.map(({ person, request, since }) =>
    jobView({ person, model: request.model, kind: 'embed', since }),
  )
  const embedding = queue.load ? [] : embeds.splice(0, 1)
  return {
    id: row.id,
    name: row.name,
    enrolled: row.publicKey !== null,
    online,
    connectedAt: row.connectedAt,
    file: inventory.file,
    engines: inventory.engines.map((engine) => ({
      ...engine,
      models: all.filter((model) => model.engine === engine).map(({ profile }) => profile),
    })),
    toolServers: inventory.toolServers,
    speeds: Object.fromEntries(
      all.map(({ profile, learnt }) => [profile.name, { tokensPerSecond: learnt.tokensPerSecond }]),
    ),
    aids: Object.fromEntries(
      all.filter(({ profile }) => profile.chat).map((place) => [place.profile.name, aidsAt(place)]),
    ),
    queue: {
      running: [...[...queue.running].map(jobView), ...embedding],
      waiting: [...queue.waiting.map(jobView), ...embeds],
    },
  }
}
