import type { GatewayConfig } from '../../shared/config/schema.ts'
import { Fault } from '../../shared/faults.ts'
import type { ToolServerInfo } from '../../shared/inventory.ts'
import { ToolServer } from '../../shared/mcp/server.ts'
import type { ToolRequest, ToolResult } from '../../shared/tunnel/protocol.ts'
import type { Hosts } from './home/hosts.ts'

/** `hostId` is unset for one that the gateway reaches itself. */
export type KnownServer = ToolServerInfo & { hostId?: string }

/** Every tool server: the gateway's own, and those that daemons run. */
export class ToolServers {
  readonly #hosts: Hosts
  readonly #own = new Map<string, ToolServer>()

  constructor(mcpServers: GatewayConfig['mcpServers'], hosts: Hosts) {
    this.#hosts = hosts
    for (const [name, { url, headers, cloud, timeout }] of Object.entries(mcpServers))
      this.#own.set(name, new ToolServer({ name, cloud, timeout, endpoint: () => ({ url, headers }) }))
  }

  all(): KnownServer[] {
    return [...[...this.#own.values()].map(({ info }) => info), ...this.#hosts.toolServers()]
  }

  /** Where several have the name, the first that is running. */
  find(name: string): KnownServer | undefined {
    const named = this.all().filter((server) => server.name === name)
    return named.find(({ online }) => online) ?? named[0]
  }

  /** Only if the server is known, and all that bear its name say so. */
  allowsCloud(name: string): boolean {
    const named = this.all().filter((server) => server.name === name)
    return named.length > 0 && named.every(({ cloud }) => cloud)
  }

  /** Connects to the gateway's own servers, all or the named ones, if that is due. */
  async ready(names = [...this.#own.keys()]): Promise<void> {
    await Promise.all(names.map((name) => this.#own.get(name)?.ready()))
  }

  /** Throws `tool_unavailable` only if the call surely never started. */
  async call({ name, hostId }: KnownServer, request: ToolRequest, signal: AbortSignal): Promise<ToolResult> {
    if (hostId) return this.#hosts.callTool(hostId, request, signal)
    const own = this.#own.get(name)
    if (!own) throw new Fault('tool_unavailable')
    return own.call(request, signal)
  }

  async close(): Promise<void> {
    await Promise.all([...this.#own.values()].map((server) => server.close()))
  }
}
