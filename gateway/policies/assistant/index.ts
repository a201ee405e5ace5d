import { type Chat, hasFile } from '../../../shared/chat.ts'
import { type AssistantConfig, serverOf } from '../../../shared/config/tools.ts'
import { type Backend, statusBatch } from '../../../shared/events.ts'
import { Fault } from '../../../shared/faults.ts'
import type { Receipt } from '../../../shared/receipt.ts'
import type { People } from '../../state/people.ts'
import { firstSearches } from './first-search.ts'
import { AssistantLoop } from './loop.ts'
import { besideDocuments, type Offered, offer } from './offer.ts'
import type { AssistantPlan } from './plan.ts'
import { withAssistantSettings, withDateAndName } from './prompt.ts'
import { requestKeyOf } from './request-key.ts'
import { type RunnerParts, ToolRunner } from './runner.ts'

type Grants = Pick<AssistantPlan, 'name' | 'assistant' | 'config' | 'mayUseTools'>

const serversOf = ({ assistant }: Grants) => [...new Set(assistant?.tools.map(serverOf))]

/** Runs the tools of the config's assistants. */
export class Assistants {
  readonly #parts: RunnerParts
  readonly #people: Pick<People, 'all'>

  constructor(parts: RunnerParts, people: Pick<People, 'all'>) {
    this.#parts = parts
    this.#people = people
  }

  /** Asks `model` in rounds, and runs its calls between them. A plain model's plan gets `model` as it is. */
  assisted(plan: AssistantPlan, model: Backend): Backend {
    const config = plan.assistant
    if (!config) return model
    // Nobody sees an app's hidden task, such as a title, so nobody could be told what it changed.
    if (plan.kind === 'background')
      return async function* (chat, signal) {
        yield statusBatch({ state: 'receipt', writes: [], readOnly: true })
        yield* model(withAssistantSettings(chat, config, []), signal)
      }
    return (chat, signal) => this.#answer(plan, config, model, chat, signal)
  }

  async *#answer(plan: AssistantPlan, config: AssistantConfig, model: Backend, asked: Chat, signal: AbortSignal) {
    const { chat, offered, ungranted } = await this.#opening(plan, config, asked)
    const runner = new ToolRunner(plan, config, await requestKeyOf(plan, asked), this.#parts)
    yield* new AssistantLoop({ plan, config, runner, model, offered, ungranted, signal }).run(
      chat,
      firstSearches(offered, asked),
    )
  }

  /** What the model will be asked in the first round. */
  async firstChat(plan: AssistantPlan, asked: Chat): Promise<Chat> {
    return plan.assistant ? (await this.#opening(plan, plan.assistant, asked)).chat : asked
  }

  /** The part of it that is the same for everybody who has all its tools. */
  async commonStart(plan: Grants & { assistant: AssistantConfig }, asked: Chat): Promise<Chat> {
    return withAssistantSettings(asked, plan.assistant, await this.toolsOf(plan))
  }

  async #opening(plan: AssistantPlan, config: AssistantConfig, asked: Chat) {
    const offered = await this.toolsOf(plan, asked)
    const ungranted = this.#ungranted(plan)
    const settled = withAssistantSettings(asked, config, offered, ungranted)
    return { chat: withDateAndName(settled, plan.caller, plan.config.timeZone), offered, ungranted }
  }

  /** The tools that a caller gets from an assistant. */
  async toolsOf(plan: Grants, asked?: Chat): Promise<Offered[]> {
    const { servers } = this.#parts
    const granted = serversOf(plan).filter((server) => plan.mayUseTools(server))
    await servers.ready(granted)
    const found = granted.map((name) => {
      const server = servers.find(name)
      // With its tools missing in silence, a model would make its answers up.
      if (server && (server.online || server.tools.length)) return server
      throw new Fault('tool_unavailable', `${plan.name} needs the tool server ${name}, which is not running.`)
    })
    const offered = offer(found, plan.assistant?.tools ?? [], plan.config.approvals.rules, asked?.tools ?? [])
    return found.some(({ library }) => library) || asked?.messages.some(hasFile) ? besideDocuments(offered) : offered
  }

  #ungranted(plan: Grants): Receipt['ungranted'] {
    const servers = serversOf(plan).filter((server) => !plan.mayUseTools(server))
    if (!servers.length) return undefined
    return { servers, owners: this.#people.all.filter(({ owner }) => owner).map(({ name }) => name) }
  }
}
