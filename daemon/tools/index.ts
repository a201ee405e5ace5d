import type { DaemonConfig } from '../../shared/config/schema.ts'
import { Fault } from '../../shared/faults.ts'
import type { ToolServerInfo } from '../../shared/inventory.ts'
import type { ToolRequest, ToolResult } from '../../shared/tunnel/protocol.ts'
import { Library, type LibraryOptions } from '../libraries/library.ts'
import { HomeServer } from './home-server.ts'
import { isPersonal, PersonalServers } from './personal-servers.ts'

export interface ToolServers {
  list(): ToolServerInfo[]
  call(request: ToolRequest, signal: AbortSignal): Promise<ToolResult>
  close(): Promise<void>
}

/** Starts the servers and libraries in the daemon's own config. The gateway can name them, and nothing else. */
export function startToolServers(config: DaemonConfig['daemon'], options: LibraryOptions): ToolServers {
  const homes = new Map<string, HomeServer | PersonalServers>()
  for (const [name, own] of Object.entries(config.mcpServers))
    homes.set(name, new (isPersonal(own) ? PersonalServers : HomeServer)(name, own, options.onChange))
  const libraries = new Map(
    Object.entries(config.libraries).map(([name, own]) => [name, new Library(name, own, options)]),
  )
  const servers = [...homes.values()].map(({ server }) => server)
  for (const server of servers) void server.ready()

  return {
    list: () => [...servers, ...libraries.values()].map(({ info }) => info),
    async call(request, signal) {
      const home = homes.get(request.server) ?? libraries.get(request.server)
      if (!home) throw new Fault('tool_unavailable', `This machine has no tool server named ${request.server}.`)
      return home.call(request, signal)
    },
    async close() {
      await Promise.all([...homes.values(), ...libraries.values()].map((home) => home.close()))
    },
  }
}
