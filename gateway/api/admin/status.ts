import { Hono } from 'hono'
import manifest from '../../../package.json' with { type: 'json' }
import type { GatewayStatus } from '../../../shared/api/status.ts'
import type { GatewayConfig } from '../../../shared/config/schema.ts'
import type { ModelNames } from '../../plan/names.ts'
import type { People } from '../../state/people.ts'
import type { StorageRoom } from '../../state/store/room.ts'
import type { UsageCounters } from '../../state/usage/counters.ts'
import type { Provider } from '../../upstreams/cloud/provider.ts'
import type { ToolServers } from '../../upstreams/tool-servers.ts'
import type { AppEnv } from '../http/env.ts'

interface Parts {
  config: Pick<GatewayConfig, 'assistants' | 'budget'>
  hostViews(): GatewayStatus['hosts']
  room: StorageRoom
  names: ModelNames
  people: People
  counters: UsageCounters
  toolServers: ToolServers
  providers: Provider[]
}

/** The state of things now. It reads no rows, so a dashboard may ask often. */
export function statusRoutes({ config, hostViews, room, names, people, counters, toolServers, providers }: Parts) {
  const [provider] = providers
  return new Hono<AppEnv>().get('/status', async (c) => {
    if (c.req.query('probe')) await toolServers.ready()
    return c.json({
      version: manifest.version,
      hosts: hostViews(),
      people: Object.fromEntries(people.all.map(({ id, name }) => [id, name])),
      toolServers: toolServers.all().map(({ name, online, cloud, tools, library }) => ({
        name,
        online,
        cloud,
        tools: tools.map((tool) => tool.name),
        library,
      })),
      assistants: Object.entries(config.assistants).map(([name, { model, tools }]) => ({ name, model, tools })),
      unmatched: names.unmatched(),
      storage: room.use,
      budget: config.budget,
      cloud: provider
        ? {
            provider: provider.name,
            model: provider.config.model,
            tokensPerDay: provider.config.tokensPerDay,
            tokensToday: counters.cloudTokens,
          }
        : null,
    } satisfies GatewayStatus)
  })
}
