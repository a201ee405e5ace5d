import { createHash } from 'node:crypto'
import { mkdirSync } from 'node:fs'
import type { DaemonServerConfig } from '../../shared/config/tools.ts'
import { Fault } from '../../shared/faults.ts'
import type { ToolServer } from '../../shared/mcp/server.ts'
import type { ToolRequest, ToolResult } from '../../shared/tunnel/protocol.ts'
import { expandHome } from '../environment.ts'
import { HomeServer } from './home-server.ts'

const PLACEHOLDER = '{person}'
/** The copy that only lists the tools. */
const NOBODY = 'nobody'
const MAX_COPIES = 16
const IDLE_MS = 10 * 60_000

interface Copy {
  home: HomeServer
  calls: number
  idle?: ReturnType<typeof setTimeout>
}

export const isPersonal = (config: DaemonServerConfig) => JSON.stringify(config).includes(PLACEHOLDER)

/** A server whose config names `{person}`. Each person has a copy of their own, which runs while they use it. */
export class PersonalServers {
  readonly server: ToolServer
  readonly #name: string
  readonly #config: DaemonServerConfig
  /** The least recently used comes first. */
  readonly #copies = new Map<string, Copy>()

  constructor(name: string, config: DaemonServerConfig, onChange: () => void) {
    this.#name = name
    this.#config = config
    this.server = this.#newServer(NOBODY, onChange).server
  }

  async call(request: ToolRequest, signal: AbortSignal): Promise<ToolResult> {
    const id = idOf(request.person)
    const copy = this.#copyFor(id)
    clearTimeout(copy.idle)
    copy.calls++
    try {
      await copy.home.server.ready()
      return await copy.home.call(request, signal)
    } finally {
      if (!--copy.calls) copy.idle = setTimeout(() => this.#stop(id), IDLE_MS).unref()
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.server.close(), ...[...this.#copies.keys()].map((id) => this.#stop(id))])
  }

  #copyFor(id: string): Copy {
    const copies = this.#copies
    if (!copies.has(id) && copies.size >= MAX_COPIES) {
      const [unused] = copies.entries().find(([, { calls }]) => !calls) ?? []
      if (!unused) throw new Fault('tool_unavailable', `${MAX_COPIES} people are using ${this.#name} just now.`)
      void this.#stop(unused)
    }
    const copy = copies.get(id) ?? { home: this.#newServer(id), calls: 0 }
    copies.delete(id)
    copies.set(id, copy)
    return copy
  }

  async #stop(id: string): Promise<void> {
    const copy = this.#copies.get(id)
    this.#copies.delete(id)
    clearTimeout(copy?.idle)
    await copy?.home.close()
  }

  #newServer(id: string, onChange?: () => void): HomeServer {
    const { cwd, roots = [] } = this.#config
    try {
      for (const folder of [cwd, ...roots])
        if (folder?.includes(PLACEHOLDER))
          mkdirSync(expandHome(folder.replaceAll(PLACEHOLDER, id)), { recursive: true, mode: 0o700 })
    } catch (error) {
      throw new Fault('tool_unavailable', `A folder of ${this.#name} can't be made: ${(error as Error).message}`)
    }
    return new HomeServer(this.#name, JSON.parse(JSON.stringify(this.#config).replaceAll(PLACEHOLDER, id)), onChange)
  }
}

/** It goes into paths and arguments, so nothing that a caller wrote is left in it. */
function idOf(person = ''): string {
  const [, id, endUser] = /^(user_[0-9a-f]+)(?:\/(.+))?$/.exec(person) ?? []
  if (!id) throw new Fault('tool_unavailable', 'The gateway did not say whom this call is for. Update it.')
  return endUser ? `${id}-${createHash('sha256').update(endUser).digest('hex').slice(0, 24)}` : id
}
