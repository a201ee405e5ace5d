import type { DaemonConfig } from '../../shared/config/schema.ts'
import type { DaemonServerConfig, LibraryConfig } from '../../shared/config/tools.ts'
import { Configured } from '../../shared/configured.ts'
import { Fault } from '../../shared/faults.ts'
import type { ToolServerInfo } from '../../shared/inventory.ts'
import type { ToolRequest, ToolResult } from '../../shared/tunnel/protocol.ts'
import { Library, type LibraryOptions } from '../libraries/library.ts'
import { HomeServer } from './home-server.ts'
import { isPersonal, PersonalServers } from './personal-servers.ts'

export interface ToolServers {
  list(): ToolServerInfo[]
  call(request: ToolRequest, signal: AbortSignal): Promise<ToolResult>
  apply(config: DaemonConfig['daemon']): Promise<void>
  close(): Promise<void>
}

/** Starts the servers and libraries in the daemon's own config. The gateway can name them, and nothing else. */
export function startToolServers(config: DaemonConfig['daemon'], options: LibraryOptions): ToolServers {
  const homes = new Configured((name, own: DaemonServerConfig) => {
    const home = new (isPersonal(own) ? PersonalServers : HomeServer)(name, own, options.onChange)
    void home.server.ready()
    return home
  })
  const libraries = new Configured((name, own: LibraryConfig) => new Library(name, own, options))
  homes.apply(config.mcpServers)
  libraries.apply(config.libraries)

  return {
    list: () => [...homes.all.map(({ server }) => server), ...libraries.all].map(({ info }) => info),
    async call(request, signal) {
      const { server } = request
      const result =
        homes.use(server, (home) => home.call(request, signal)) ?? libraries.get(server)?.call(request, signal)
      if (!result) throw new Fault('tool_unavailable', `This machine has no tool server named ${server}.`)
      return result
    },
    async apply(next) {
      homes.apply(next.mcpServers)
      // An index can have only one writer.
      await libraries.keepOnly(next.libraries)
      libraries.apply(next.libraries)
    },
    async close() {
      await Promise.all([homes.close(), libraries.close()])
    },
  }
}
