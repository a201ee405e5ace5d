import type { Chat } from '../shared/chat.ts'
import type { GatewayConfig } from '../shared/config/schema.ts'
import type { Embeddings, EmbedRequest } from '../shared/embeddings.ts'
import type { Backend, ChatEvent, Route } from '../shared/events.ts'
import { Fault } from '../shared/faults.ts'
import { PLAIN_MODEL } from '../shared/inventory.ts'
import { estimatePrompt, estimateText } from '../shared/tokens.ts'
import type { Caller } from './access/index.ts'
import { checkChat, checkEmbed } from './plan/checks.ts'
import { Catalog, listing, type ModelListing, type Target } from './plan/names.ts'
import { failover, labelled } from './policies/failover/failover.ts'
import { type GuardTarget, guard } from './policies/guard/index.ts'
import { Underway } from './policies/meter/active-requests.ts'
import { Tab } from './policies/meter/index.ts'
import { EmbedJob } from './policies/queue/embed-job.ts'
import { embedAtHome } from './policies/queue/embedding.ts'
import type { Services } from './services.ts'
import type { Cloud } from './upstreams/cloud/exit.ts'
import { HomeVisit } from './upstreams/home/placed.ts'

export type { ModelListing } from './plan/names.ts'

export interface ChatOptions {
  /** Its name in the request log. */
  api: string
  /** Whether the caller sees events as they come. */
  stream: boolean
  origin: string
  route?: Route
  background?: boolean
  guard?: boolean
  /** This request's own first-token budget, in milliseconds. */
  firstToken?: number
  /** The client shows status events and can answer approvals. */
  interactive?: boolean
}

export interface Answer {
  headers: Record<string, string>
  /** Must be iterated: the request is counted as under way until this ends. */
  events: AsyncIterable<ChatEvent[]>
}

const CLOUD_TARGET: GuardTarget = { abilities: { ...PLAIN_MODEL, toolRole: true }, learn() {}, mayThink: () => false }

/** The path that every request takes: limits, assistant loop, failover, queue and guard. */
export class Inference {
  readonly config: GatewayConfig
  readonly underway = new Underway()
  readonly #services: Omit<Services, 'inference'>
  readonly #catalog: Catalog
  readonly #cloud?: Cloud

  constructor(services: Omit<Services, 'inference'>, cloud?: Cloud) {
    this.config = services.config
    this.#services = services
    this.#catalog = new Catalog(services)
    this.#cloud = cloud
  }

  models(caller: Caller): ModelListing[] {
    return this.#catalog.list(caller)
  }

  model(caller: Caller, name: string): ModelListing {
    return listing(this.#catalog.resolve(caller, name))
  }

  chat(caller: Caller, chat: Chat, options: ChatOptions, stop: AbortController): Answer {
    this.underway.refuseIfDraining()
    const target = this.#catalog.resolve(caller, chat.model)
    checkChat(chat, target)
    // Text completion is not something that a cloud chat model does.
    if (options.route === 'local' || chat.fill) target.cloudModel = undefined
    if (options.route === 'cloud' && !target.cloudModel)
      throw new Fault('forbidden', `Your requests to ${target.name} may not go to the cloud.`)

    const kind = options.background ? 'background' : 'chat'
    const budget = { ...target.budget }
    // Nobody waits for a title, so slowness is no reason to send one out of the house.
    if (options.background) budget.firstToken = budget.turn = Infinity
    else budget.firstToken = caller.user.firstTokenMs ?? budget.firstToken
    budget.firstToken = options.firstToken ?? budget.firstToken

    const guarded = target.assistant || options.guard !== false
    const interactive = options.interactive === true
    const visit = new HomeVisit({
      person: caller.identity,
      kind,
      budget,
      guard: guarded,
      interactive,
      places: target.places,
    })
    const cloud = this.#cloudBackend(caller, target, guarded, (tokens) => (tab.record.cloudTokens += tokens))
    const routed = (cloudFirst?: string): Backend => {
      if (!cloud) return labelled((each, signal) => visit.answer(each, signal), 'local', null)
      if (options.route === 'cloud') return labelled(cloud, 'cloud', 'pinned')
      return failover({ home: visit, cloud, budget, stream: options.stream, cloudFirst })
    }
    const backend = target.assistant
      ? this.#services.assistants.backend(target.name, {
          caller,
          origin: options.origin,
          interactive,
          turnMs: budget.turn,
          context: target.profile.context,
          model: named(routed(), target.model),
          cloud: cloud && named(routed('turn'), target.model),
        })
      : named(routed(), target.model)

    const tab: Tab = new Tab(
      this.#services,
      caller,
      { api: options.api, kind, model: target.name },
      estimatePrompt(chat),
      stop,
    )
    return { headers: tab.headers, events: this.#metered(backend, chat, visit, tab, stop) }
  }

  async embed(
    caller: Caller,
    request: EmbedRequest,
    api: string,
    stop: AbortController,
  ): Promise<{ headers: Record<string, string>; embeddings: Embeddings }> {
    this.underway.refuseIfDraining()
    const target = this.#catalog.resolve(caller, request.model)
    checkEmbed(request, target)
    if (!request.inputs.length) return { headers: {}, embeddings: { vectors: [], tokens: 0 } }
    const estimate = request.inputs.reduce((sum, text) => sum + estimateText(text), 0)
    const tab = new Tab(this.#services, caller, { api, kind: 'embed', model: target.name }, estimate, stop)
    const job = new EmbedJob(caller.identity, { ...request, model: target.model })
    let failure: unknown
    this.underway.add(stop)
    try {
      const { place, ...embeddings } = await embedAtHome(job, target.places, stop.signal)
      Object.assign(tab.record, { fault: null, route: 'local', host: place.host.row.name })
      return { headers: tab.headers, embeddings }
    } catch (error) {
      failure = error
      throw error
    } finally {
      tab.record.promptTokens = Math.round(job.tokens)
      tab.close(failure)
      this.underway.delete(stop)
    }
  }

  #cloudBackend(
    caller: Caller,
    { cloudModel, budget }: Target,
    guarded: boolean,
    onSpent: (tokens: number) => void,
  ): Backend | undefined {
    const cloud = this.#cloud
    if (!cloud || !cloudModel) return undefined
    const { access } = this.#services
    const purse = {
      left: () => access.cloudAllowance(caller),
      reserve(tokens: number) {
        const { settle } = access.meters.reserveCloud(caller.identity, tokens)
        return {
          settle(spent: number) {
            settle(spent)
            onSpent(spent)
          },
        }
      },
    }
    const provider = named((chat, signal) => cloud.answer(chat, signal, purse, budget.stall), cloudModel)
    return guarded ? (chat, signal) => guard(provider, CLOUD_TARGET)(chat, signal) : provider
  }

  async *#metered(backend: Backend, chat: Chat, visit: HomeVisit, tab: Tab, stop: AbortController) {
    let failure: unknown
    let clientHasCalls = false
    this.underway.add(stop)
    try {
      for await (const batch of backend(chat, stop.signal)) {
        for (const event of batch) {
          tab.note(event)
          clientHasCalls ||= event.type === 'call'
          if (event.type === 'status' && event.status.state === 'approval') visit.release()
        }
        yield batch
      }
    } catch (error) {
      failure = error
      throw error
    } finally {
      visit.release(clientHasCalls)
      tab.record.host = visit.place?.host.row.name ?? null
      tab.record.queueMs = visit.queueMs && Math.round(visit.queueMs)
      tab.close(failure)
      this.underway.delete(stop)
    }
  }
}

const named =
  (backend: Backend, model: string): Backend =>
  (chat, signal) =>
    backend({ ...chat, model }, signal)
