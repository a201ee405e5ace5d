import type { ModelListing } from '../../shared/api/models.ts'
import type { Chat } from '../../shared/chat.ts'
import type { Budget } from '../../shared/config/schema.ts'
import { serverOf } from '../../shared/config/tools.ts'
import type { EmbedRequest } from '../../shared/embeddings.ts'
import { Fault } from '../../shared/faults.ts'
import { type ModelProfile, PLAIN_MODEL } from '../../shared/inventory.ts'
import { sayTo } from '../../shared/messages/index.ts'
import { standInAt } from '../../shared/model-names.ts'
import type { Caller, User } from '../state/people.ts'
import type { Provider } from '../upstreams/cloud/provider.ts'
import type { Providers } from '../upstreams/cloud/providers.ts'
import { conversationKey, isOnline, missingModel } from '../upstreams/home/placement.ts'
import type { ToolServers } from '../upstreams/tool-servers.ts'
import { checkChat, checkEmbed } from './checks.ts'
import type { ModelNames, Target } from './names.ts'
import type { ChatOptions, EmbedPlan, Plan, StandingPlan } from './plan.ts'
import { isHomeOnly, mayUseModel, mayUseProvider, mayUseTools } from './rights.ts'

/** Resolves a request, once, into its plan. It also tells a person what such a plan would allow. */
export class Planner {
  /** Replaced when the settings change. */
  names: ModelNames
  readonly #servers: Pick<ToolServers, 'allowsCloud'>
  readonly #providers: Providers

  constructor(names: ModelNames, servers: Pick<ToolServers, 'allowsCloud'>, providers: Providers) {
    this.names = names
    this.#servers = servers
    this.#providers = providers
  }

  chat(caller: Caller, chat: Chat, options: ChatOptions): Plan {
    const { user } = caller
    const target = this.target(caller, chat.model)
    const { name, assistant, homeModel } = target
    const guarded = assistant !== undefined || options.guard !== false
    checkChat(chat, target, this.#profileAtHome(target), guarded)

    // Text completion is not something that a provider's chat model does.
    const staysHome = options.route === 'local' || chat.fill !== undefined
    const mayLeave = (provider: Provider) =>
      !staysHome && this.#mayGoTo(user, target, provider) && (options.consents?.(provider.name) ?? true)
    const standIns = this.#providers.all
      .map((provider, index) => ({ provider, model: modelAtProvider(target, provider, index === 0) }))
      .filter(({ provider }) => mayLeave(provider))
    const usesHome = options.route !== 'cloud' && !target.provider
    if (!usesHome && !standIns.length)
      throw new Fault('forbidden', `Your requests to ${name} may not go to the cloud.`, {
        problem: 'cloud_model_kept_home',
      })

    return Object.freeze({
      caller,
      api: options.api,
      kind: options.background ? 'background' : 'chat',
      name,
      config: this.names.config,
      assistant,
      homeModel,
      conversation: conversationKey(caller.identity, homeModel, chat),
      budget: budgetOf(target, user, options),
      origin: options.origin,
      stream: options.stream,
      interactive: options.interactive === true,
      sending: options.sending ?? {},
      guarded,
      aids: options.aids,
      // An agent asks for its summary without tools, and that must fit. An assistant's rounds are not the caller's to shorten.
      compacts: options.compacts === true && chat.tools !== undefined && !assistant,
      // A program reads a background answer, such as a title.
      cloudNotice: caller.credential.cloudNotice && !options.background,
      say: sayTo(user),
      usesHome,
      standIns,
      places: () => this.names.placesOf(homeModel),
      mayLeave,
      mayUseTools: (server: string) => mayUseTools(user, server),
    })
  }

  /** For reading an assistant's prompt and tools ahead of time, as a person with all its tools would get them. */
  standing(name: string): StandingPlan | undefined {
    const target = this.names.resolve(name)
    if (!target?.assistant) return undefined
    const { assistant, homeModel, budget } = target
    const caller = { identity: '', user: { id: '' } }
    const places = () => this.names.placesOf(homeModel)
    return {
      caller,
      name,
      assistant,
      homeModel,
      budget,
      config: this.names.config,
      conversation: name,
      guarded: true,
      places,
      mayUseTools: () => true,
    }
  }

  embed(caller: Caller, request: EmbedRequest, api: string): EmbedPlan {
    const target = this.target(caller, request.model)
    const { name, homeModel } = target
    checkEmbed(request, target, this.#profileAtHome(target))
    return Object.freeze({ caller, api, kind: 'embed', name, homeModel, places: () => this.names.placesOf(homeModel) })
  }

  /** Throws if there is no such name, or the caller may not use it. */
  target({ user }: Caller, written: string): Target {
    const target = this.names.resolve(written)
    const param = 'model'
    if (!target) throw new Fault('model_not_found', `There is no model named ${written.slice(0, 200)}.`, { param })
    if (!mayUse(user, target))
      throw new Fault('forbidden', `You may not use ${target.name}.`, { param, problem: 'model_not_found' })
    return target
  }

  listings(caller: Caller): ModelListing[] {
    const allowed = this.names
      .all()
      .flatMap((name) => this.names.resolve(name) ?? [])
      .filter((target) => mayUse(caller.user, target))
    return allowed.map(({ name }) => this.listing(caller, name))
  }

  listing(caller: Caller, written: string): ModelListing {
    const { user } = caller
    const target = this.target(caller, written)
    const { name, assistant, homeModel, provider } = target
    const profile = this.#profileOf(target)
    return {
      ...(profile ?? { ...PLAIN_MODEL, loaded: false }),
      ...(assistant && { embed: false, fill: false }),
      name,
      assistant: assistant !== undefined,
      runsTools: assistant?.tools.some((selector) => mayUseTools(user, serverOf(selector))) ?? false,
      provider,
      online: provider !== undefined || this.names.placesOf(homeModel).some(isOnline),
      cloud: profile?.chat === true && this.#providers.all.some((each) => this.#mayGoTo(user, target, each)),
    }
  }

  /** The names of the providers that may answer this person. */
  providersOf({ user }: Caller): string[] {
    return this.#providers.all.map(({ name }) => name).filter((name) => mayUseProvider(user, name))
  }

  /** Whether the config keeps what is said to that name at home, whoever says it. */
  isHomeOnly(caller: Caller, written: string): boolean {
    return isHomeOnly(this.target(caller, written), this.#servers)
  }

  /** By the settings that `target` comes from, and by those that hold now. */
  #mayGoTo(user: User, target: Target, provider: Provider): boolean {
    const { name, homeModel } = target
    if (!mayUseProvider(user, provider.name) || !this.#providers.isOn(provider)) return false
    if (target.provider)
      return target.provider === provider.name && !target.homeOnly && this.names.resolve(name)?.homeOnly === false
    const since = [name, homeModel].flatMap((each) => this.names.resolve(each) ?? [])
    return ![target, ...since].some((each) => isHomeOnly(each, this.#servers))
  }

  #profileOf({ name, homeModel, provider }: Target): ModelProfile | undefined {
    if (provider) return { ...PLAIN_MODEL, name, embed: false, fill: false, loaded: false }
    const places = this.names.placesOf(homeModel)
    return (places.find(isOnline) ?? places[0])?.profile
  }

  #profileAtHome(target: Target): ModelProfile {
    const profile = this.#profileOf(target)
    if (!profile) throw missingModel(target.homeModel)
    return profile
  }
}

const mayUse = (user: User, { name, provider }: Target) =>
  mayUseModel(user, name) && (!provider || mayUseProvider(user, provider))

function modelAtProvider(
  { provider, homeModel, standIns }: Target,
  { name, config }: Provider,
  isFirst: boolean,
): string {
  return provider ? homeModel : (standIns.map((each) => standInAt(each, name, isFirst)).find(Boolean) ?? config.model)
}

function budgetOf({ budget }: Target, user: User, { background, firstToken }: ChatOptions): Budget {
  // Nobody waits for a title, so slowness is no reason to send one out of the house.
  if (background) return Object.freeze({ ...budget, firstToken: firstToken ?? Infinity, turn: Infinity })
  return Object.freeze({ ...budget, firstToken: firstToken ?? user.firstTokenMs ?? budget.firstToken })
}
