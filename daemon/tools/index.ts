import type { DaemonConfig } from '../../shared/config/schema.ts'
import { Fault } from '../../shared/faults.ts'
import type { ToolServerInfo } from '../../shared/inventory.ts'
import type { ToolRequest, ToolResult } from '../../shared/tunnel/protocol.ts'
import { HomeServer } from './home-server.ts'
import { isPersonal, PersonalServers } from './personal-servers.ts'

export interface ToolServers {
  list(): ToolServerInfo[]
  call(request: ToolRequest, signal: AbortSignal): Promise<ToolResult>
  close(): Promise<void>
}

/** Starts the servers in the daemon's own config. The gateway can name them, and nothing else. */
export function startToolServers(options: { config: DaemonConfig['daemon']; onChange(): void }): ToolServers {
  const homes = new Map<string, HomeServer | PersonalServers>()
  for (const [name, config] of Object.entries(options.config.mcpServers))
    homes.set(name, new (isPersonal(config) ? PersonalServers : HomeServer)(name, config, options.onChange))
  const servers = [...homes.values()].map(({ server }) => server)
  for (const server of servers) void server.ready()

  return {
    list: () => servers.map(({ info }) => info),
    async call(request, signal) {
      const home = homes.get(request.server)
      if (!home) throw new Fault('tool_unavailable', `This machine has no tool server named ${request.server}.`)
      return home.call(request, signal)
    },
    async close() {
      await Promise.all(homes.values().map((home) => home.close()))
    },
  }
}
