import type { Chat, Tool } from '../../../shared/chat.ts'
import type { GatewayConfig } from '../../../shared/config/schema.ts'
import type { AssistantConfig } from '../../../shared/config/tools.ts'
import type { Backend } from '../../../shared/events.ts'
import { Fault } from '../../../shared/faults.ts'
import type { Access, Caller } from '../../access/index.ts'
import { Approvals } from '../../state/approvals.ts'
import type { Database } from '../../state/store/database.ts'
import { Runs } from '../../state/tool-runs.ts'
import type { Hosts } from '../../upstreams/home/hosts.ts'
import { Servers } from '../../upstreams/tool-servers.ts'
import { Turn, type TurnOptions } from './loop.ts'
import { type Offered, offer, serverOf } from './offer.ts'
import type { Workshop } from './runner.ts'

const serverNames = ({ tools }: AssistantConfig) => [...new Set(tools.map(serverOf))]

/** The assistants of the config, and all that they run tools with. */
export class Assistants implements Workshop {
  readonly access: Access
  readonly servers: Servers
  readonly approvals: Approvals
  readonly runs: Runs
  readonly #config: GatewayConfig
  readonly #all: Map<string, AssistantConfig>

  constructor(config: GatewayConfig, db: Database, hosts: Hosts, access: Access) {
    this.access = access
    this.servers = new Servers(config, hosts)
    this.approvals = new Approvals(db, config.approvals.expire)
    this.runs = new Runs(db, config.approvals)
    this.#config = config
    this.#all = new Map(Object.entries(config.assistants))
  }

  names(): string[] {
    return [...this.#all.keys()]
  }

  modelOf(name: string): string | undefined {
    return this.#all.get(name)?.model
  }

  /** Only if every one of its tool servers is known, and says so. */
  mayUseCloud(name: string): boolean {
    const known = this.servers.all()
    return serverNames(this.#get(name)).every((server) => {
      const named = known.filter((each) => each.name === server)
      return named.length > 0 && named.every(({ cloud }) => cloud)
    })
  }

  serversOf(name: string, caller: Caller): string[] {
    return serverNames(this.#get(name)).filter((server) => this.access.mayUseTools(caller, server))
  }

  /** The tools that this caller gets from an assistant. `taken` are the caller's own. */
  async toolsOf(name: string, caller: Caller, taken: Tool[] = []): Promise<Offered[]> {
    const config = this.#get(name)
    const granted = this.serversOf(name, caller)
    await this.servers.ready(granted)
    const found = granted.map((server) => {
      const each = this.servers.find(server)
      // With its tools missing in silence, a model would make its answers up.
      if (each && (each.online || each.tools.length)) return each
      throw new Fault('tool_unavailable', `${name} needs the tool server ${server}, which is not running.`)
    })
    return offer(found, config.tools, this.#config.approvals.rules, taken)
  }

  backend(name: string, options: TurnOptions): Backend {
    return (chat, signal) => this.#answer(name, options, chat, signal)
  }

  async *#answer(name: string, options: TurnOptions, chat: Chat, signal: AbortSignal) {
    const turn = new Turn(this, name, this.#get(name), options)
    yield* turn.run(chat, await this.toolsOf(name, options.caller, chat.tools), signal)
  }

  #get(name: string): AssistantConfig {
    const config = this.#all.get(name)
    if (!config) throw new Fault('model_not_found')
    return config
  }
}
