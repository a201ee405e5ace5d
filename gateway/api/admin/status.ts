import manifest from '../../../package.json' with { type: 'json' }
import type { Services } from '../../services.ts'

export type GatewayStatus = ReturnType<typeof statusOf>

/** The state of things now. It reads no storage, so a dashboard may ask often. */
export function statusOf({ config, hosts, access, assistants }: Services) {
  const { cloud, budget } = config
  return {
    version: manifest.version,
    hosts: hosts.list(),
    people: Object.fromEntries(access.people.all.map(({ id, name }) => [id, name])),
    toolServers: assistants.servers
      .all()
      .map(({ name, online, cloud, tools }) => ({ name, online, cloud, tools: tools.map((tool) => tool.name) })),
    assistants: Object.entries(config.assistants).map(([name, { model, tools }]) => ({ name, model, tools })),
    budget,
    cloud: cloud
      ? {
          provider: new URL(cloud.baseUrl).host,
          model: cloud.model,
          tokensPerDay: cloud.tokensPerDay,
          tokensToday: access.meters.cloudTokens,
        }
      : null,
  }
}
