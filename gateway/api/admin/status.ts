import { Hono } from 'hono'
import manifest from '../../../package.json' with { type: 'json' }
import type { GatewayStatus, ProviderView } from '../../../shared/api/status.ts'
import type { Planner } from '../../plan/planner.ts'
import type { Alerts } from '../../policies/alerts.ts'
import type { People } from '../../state/people.ts'
import type { Settings } from '../../state/settings/index.ts'
import type { StorageRoom } from '../../state/store/room.ts'
import type { Spending } from '../../state/usage/spending.ts'
import { priceOf } from '../../upstreams/cloud/allowance.ts'
import type { Provider } from '../../upstreams/cloud/provider.ts'
import type { Providers } from '../../upstreams/cloud/providers.ts'
import type { ToolServers } from '../../upstreams/tool-servers.ts'
import type { AppEnv } from '../http/env.ts'
import { originOf } from '../http/origin.ts'

interface Parts {
  settings: Settings
  hostViews(): GatewayStatus['hosts']
  room: StorageRoom
  planner: Pick<Planner, 'names'>
  people: People
  spending: Spending
  toolServers: ToolServers
  providers: Providers
  alerts: Alerts
}

/** The state of things now. It reads no rows, so a dashboard may ask often. */
export function statusRoutes({
  settings,
  hostViews,
  room,
  planner,
  people,
  spending,
  toolServers,
  providers,
  alerts,
}: Parts) {
  function providerView({ name, config, pace }: Provider): ProviderView {
    const { model, tokensPerDay, costPerMonth, prices } = config
    const { tokens, cost } = spending.spent(config)
    const costThisMonth = Object.keys(prices).length ? cost : undefined
    return {
      provider: name,
      model,
      tokensPerDay,
      tokensToday: tokens,
      costPerMonth,
      costThisMonth,
      isResting: pace.isResting,
    }
  }

  return new Hono<AppEnv>().get('/status', async (c) => {
    if (c.req.query('probe')) await toolServers.ready()
    const { config, fileState, trouble } = settings
    const providerViews = providers.all.map(providerView)
    return c.json({
      version: manifest.version,
      address: originOf(c),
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
      models: planner.names.all(),
      unmatched: planner.names.unmatched(),
      storage: room.use,
      budget: config.budget,
      cloud: providerViews[0] ?? null,
      providers: providerViews,
      providerNames: settings.providerNames,
      unpriced: config.cloud.flatMap((each) =>
        Object.keys(each.prices).length
          ? planner.names
              .modelsAt(each)
              .flatMap((model) => (priceOf(each, model) ? [] : { provider: each.name, model }))
          : [],
      ),
      lostWebhook: settings.views.some(({ section, hasSecret }) => section === 'alerts' && hasSecret === false),
      currency: config.currency,
      spent: spending.byPerson,
      alerts: alerts.current,
      file: { ...fileState, trouble: fileState.trouble ?? trouble },
    } satisfies GatewayStatus)
  })
}
