import type { UnmatchedName } from '../../shared/api/status.ts'
import type { CloudConfig } from '../../shared/config/cloud.ts'
import type { Budget, GatewayConfig } from '../../shared/config/schema.ts'
import type { AssistantConfig } from '../../shared/config/tools.ts'
import { findModel, modelKey, standInAt } from '../../shared/model-names.ts'
import type { Place } from '../upstreams/home/host.ts'

/** What a name stands for, whoever uses it. */
export interface Target {
  /** The spelling under which it is listed. */
  name: string
  assistant?: AssistantConfig
  /** The model's name at home. */
  homeModel: string
  /** The config says `cloud: false` of one of the names on the way to the model. */
  homeOnly: boolean
  /** What the config says of its stand-ins, under the nearest of its names first. */
  standIns: Settings['cloud'][]
  /** Set for a provider's own model, which `homeModel` then names. */
  provider?: string
  budget: Budget
}

type Settings = GatewayConfig['models'][string]

/** The names on offer: assistants, aliases, the models at home and those of providers. */
export class ModelNames {
  readonly config: GatewayConfig
  readonly #home: { models: ReadonlyMap<string, Place[]> }
  readonly #assistants: Map<string, AssistantConfig>
  readonly #aliases = new Map<string, string>()
  /** Each name says that it is the cloud's, since most apps show nothing but names. */
  readonly #ofProviders = new Map<string, { provider: string; homeModel: string }>()
  /** Each entry of `models`, under the key that all spellings of its name share. */
  readonly #settings: Map<string, [name: string, settings: Settings][]>

  constructor(config: GatewayConfig, home: { models: ReadonlyMap<string, Place[]> }) {
    this.config = config
    this.#home = home
    this.#assistants = new Map(Object.entries(config.assistants))
    this.#settings = Map.groupBy(Object.entries(config.models), ([name]) => modelKey(name))
    for (const [name, { model }] of Object.entries(config.models)) if (model) this.#aliases.set(name, model)
    for (const { name: provider, offer } of config.cloud)
      for (const model of offer) this.#ofProviders.set(`cloud/${provider}/${model}`, { provider, homeModel: model })
  }

  all(): string[] {
    return [
      ...new Set([
        ...this.#assistants.keys(),
        ...this.#aliases.keys(),
        ...this.#home.models.keys(),
        ...this.#ofProviders.keys(),
      ]),
    ]
  }

  placesOf(homeModel: string): Place[] {
    return this.#home.models.get(homeModel) ?? []
  }

  resolve(written: string): Target | undefined {
    const isListed = this.#home.models.has(written) || this.#assistants.has(written) || this.#aliases.has(written)
    const name = isListed ? written : findModel(this.all(), written)
    if (name === undefined) return undefined
    const isOwn = this.#home.models.has(name) || this.#assistants.has(name) || this.#aliases.has(name)
    const ofProvider = !isOwn && this.#ofProviders.get(name)
    if (ofProvider) {
      const homeOnly = this.#settings.get(modelKey(name))?.some(([, { cloud }]) => cloud === false) ?? false
      return { name, ...ofProvider, homeOnly, standIns: [], budget: this.config.budget }
    }
    const assistant = this.#assistants.get(name)
    const path = assistant ? [name, ...this.#pathFrom(assistant.model)] : this.#pathFrom(name)
    const entries = path.flatMap((each) => this.#settings.get(modelKey(each)) ?? [])
    // The nearest name decides, but any spelling of any of them can keep the model home.
    const applying = entries.filter(([each, { model }]) => !model || path.includes(each)).map(([, each]) => each)
    return {
      name,
      assistant,
      homeModel: path.at(-1) ?? name,
      homeOnly: entries.some(([, { cloud }]) => cloud === false),
      standIns: applying.map(({ cloud }) => cloud),
      budget: Object.assign({ ...this.config.budget }, ...applying.reverse().map(({ budget }) => budget)),
    }
  }

  /** Every model of a provider's that a request could be sent to. */
  modelsAt({ name, model, offer }: CloudConfig): string[] {
    const isFirst = (this.config.cloud[0]?.name ?? name) === name
    const standIns = Object.values(this.config.models).flatMap(({ cloud }) => standInAt(cloud, name, isFirst) ?? [])
    return [...new Set([model, ...standIns, ...offer])]
  }

  get defaultModel(): string | undefined {
    const written = this.config.defaultModel
    return written && this.resolve(written)?.name
  }

  /** The config's names that lead to no model. Such a name is most likely misspelt, and then protects nothing. */
  unmatched(): UnmatchedName[] {
    const name = this.config.defaultModel
    const lostDefault = name && !this.defaultModel ? [{ section: 'defaultModel', name, model: name } as const] : []
    const others = (['models', 'assistants'] as const).flatMap((section) =>
      Object.keys(this.config[section]).flatMap((name) => {
        const target = this.resolve(name)
        // Settings for an assistant are judged with that assistant.
        if (section === 'models' && (target?.assistant || target?.provider)) return []
        const model = target?.homeModel ?? name
        return this.placesOf(model).length ? [] : [{ section, name, model }]
      }),
    )
    return [...lostDefault, ...others]
  }

  /** The aliases that `written` leads through, and last the model at home, or the name that no host has. */
  #pathFrom(written: string): string[] {
    const path: string[] = []
    for (let next: string | undefined = written; next !== undefined; ) {
      const aliases = [...this.#aliases.keys()].filter((alias) => !path.includes(alias))
      const isHome: boolean = this.#home.models.has(next) && !aliases.includes(next)
      const name: string = isHome ? next : (findModel([...aliases, ...this.#home.models.keys()], next) ?? next)
      next = aliases.includes(name) ? this.#aliases.get(name) : undefined
      path.push(name)
    }
    return path
  }
}
