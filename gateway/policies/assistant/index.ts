import type { Tool } from '../../../shared/chat.ts'
import { type ApprovalsConfig, type AssistantConfig, serverOf } from '../../../shared/config/tools.ts'
import type { Backend } from '../../../shared/events.ts'
import { Fault } from '../../../shared/faults.ts'
import type { Approvals } from '../../state/approvals.ts'
import type { Caller } from '../../state/people.ts'
import type { ToolRuns } from '../../state/tool-runs.ts'
import type { ToolServers } from '../../upstreams/tool-servers.ts'
import { AssistantLoop } from './loop.ts'
import { type Offered, offer } from './offer.ts'
import { ToolRunner } from './runner.ts'

export interface AssistantPlan {
  readonly caller: Caller
  readonly name: string
  /** Unset for a plain model. */
  readonly assistant?: AssistantConfig
  /** The gateway's address, for a link to an approval. */
  readonly origin: string
  /** The client can answer approvals while it waits. */
  readonly interactive: boolean
  /** The right that holds now. */
  mayUseTools(server: string): boolean
}

/** Runs the tools of the config's assistants. */
export class Assistants {
  readonly #servers: ToolServers
  readonly #approvals: Approvals
  readonly #runs: ToolRuns
  readonly #rules: ApprovalsConfig['rules']

  constructor(servers: ToolServers, approvals: Approvals, runs: ToolRuns, rules: ApprovalsConfig['rules']) {
    this.#servers = servers
    this.#approvals = approvals
    this.#runs = runs
    this.#rules = rules
  }

  /** Asks `model` in rounds, and runs its calls between them. A plain model's plan gets `model` as it is. */
  assisted(plan: AssistantPlan, model: Backend): Backend {
    const config = plan.assistant
    if (!config) return model
    const toolsFor = (taken?: Tool[]) => this.toolsOf(plan, taken)
    const runner = new ToolRunner(plan, config, this.#servers, this.#approvals, this.#runs)
    return async function* (chat, signal) {
      yield* new AssistantLoop(plan, config, runner, model, await toolsFor(chat.tools), signal).run(chat)
    }
  }

  /** The tools that a caller gets from an assistant. `taken` are the caller's own. */
  async toolsOf(
    plan: Pick<AssistantPlan, 'name' | 'assistant' | 'mayUseTools'>,
    taken: Tool[] = [],
  ): Promise<Offered[]> {
    const selectors = plan.assistant?.tools ?? []
    const granted = [...new Set(selectors.map(serverOf))].filter((server) => plan.mayUseTools(server))
    await this.#servers.ready(granted)
    const found = granted.map((name) => {
      const server = this.#servers.find(name)
      // With its tools missing in silence, a model would make its answers up.
      if (server && (server.online || server.tools.length)) return server
      throw new Fault('tool_unavailable', `${plan.name} needs the tool server ${name}, which is not running.`)
    })
    return offer(found, selectors, this.#rules, taken)
  }
}
