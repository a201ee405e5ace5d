import type { GatewayConfig } from '../../shared/config/schema.ts'
import { Configured } from '../../shared/configured.ts'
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
  readonly #own = new Configured(
    (name, { url, headers, cloud, timeout }: GatewayConfig['mcpServers'][string]) =>
      new ToolServer({ name, cloud, timeout, endpoint: () => ({ url, headers }) }),
  )

  constructor(hosts: Hosts) {
    this.#hosts = hosts
  }

  apply(mcpServers: GatewayConfig['mcpServers']): void {
    this.#own.apply(mcpServers)
  }

  all(): KnownServer[] {
    return [...this.#own.all.map(({ info }) => info), ...this.#hosts.toolServers()]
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
  async ready(names = this.#own.all.map(({ info }) => info.name)): Promise<void> {
    await Promise.all(names.map((name) => this.#own.get(name)?.ready()))
  }

  /** Throws `tool_unavailable` only if the call surely never started. */
  async call({ name, hostId }: KnownServer, request: ToolRequest, signal: AbortSignal): Promise<ToolResult> {
    if (hostId) return this.#hosts.callTool(hostId, request, signal)
    // It may have been replaced since the answer began, and not be connected yet.
    const result = this.#own.use(name, async (own) => {
      if (!own.info.online) await own.ready()
      return own.call(request, signal)
    })
    if (!result) throw new Fault('tool_unavailable')
    return result
  }

  async close(): Promise<void> {
    await this.#own.close()
  }
}
