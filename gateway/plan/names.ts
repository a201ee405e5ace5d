import type { Budget } from '../../shared/config/schema.ts'
import { Fault } from '../../shared/faults.ts'
import { type ModelProfile, PLAIN_MODEL } from '../../shared/inventory.ts'
import type { Caller } from '../access/index.ts'
import type { Services } from '../services.ts'
import type { HomeModel } from '../upstreams/home/host.ts'
import { isOnline } from '../upstreams/home/placement.ts'

export interface ModelListing extends ModelProfile {
  online: boolean
  assistant: boolean
  /** It is an assistant with a tool server that this caller may use. */
  runsTools: boolean
  /** Its answers to this caller may come from the cloud. */
  cloud: boolean
}

/** What a name that a caller uses stands for. */
export interface Target {
  name: string
  assistant: boolean
  runsTools: boolean
  /** The name at home. */
  model: string
  profile: ModelProfile
  /** Unset if this caller's use of it must stay home. */
  cloudModel?: string
  budget: Budget
  places(): HomeModel[]
}

/** The names on offer: home models, aliases and assistants. */
export class Catalog {
  readonly #services: Pick<Services, 'config' | 'hosts' | 'access' | 'assistants'>

  constructor(services: Pick<Services, 'config' | 'hosts' | 'access' | 'assistants'>) {
    this.#services = services
  }

  list(caller: Caller): ModelListing[] {
    const { config, hosts, access, assistants } = this.#services
    const names = new Set([...assistants.names(), ...Object.keys(config.models), ...hosts.models.keys()])
    return [...names]
      .filter((name) => access.mayUseModel(caller, name))
      .map((name) => listing(this.resolve(caller, name)))
  }

  resolve(caller: Caller, asked: string): Target {
    const { config, hosts, access, assistants } = this.#services
    const name = this.#fullName(asked)
    if (!name) throw new Fault('model_not_found', `There is no model named ${asked.slice(0, 200)}.`, { param: 'model' })
    if (!access.mayUseModel(caller, name)) throw new Fault('forbidden', `You may not use ${name}.`, { param: 'model' })

    const assistantModel = assistants.modelOf(name)
    const alias = assistantModel ?? name
    const written = this.#settings(alias)?.model ?? alias
    const model = hosts.models.has(written) ? written : (this.#fullName(written) ?? written)
    // The nearest name decides, but any of them can keep the model home.
    const settings = [name, alias, written, model].map((each) => this.#settings(each))
    const staysHome =
      !caller.user.cloud ||
      settings.some((each) => each?.cloud === false) ||
      (assistantModel && !assistants.mayUseCloud(name))
    const places = () => hosts.models.get(model) ?? []
    const profile = (places().find(isOnline) ?? places()[0])?.profile ?? { ...PLAIN_MODEL, name: model, loaded: false }
    const standIn = settings.find((each) => each?.cloud)?.cloud || config.cloud?.model
    return {
      name,
      assistant: assistantModel !== undefined,
      runsTools: assistantModel !== undefined && assistants.serversOf(name, caller).length > 0,
      model,
      profile,
      cloudModel: config.cloud && profile.chat && !staysHome ? standIn : undefined,
      budget: Object.assign({ ...config.budget }, ...settings.reverse().map((each) => each?.budget)),
      places,
    }
  }

  /** Ollama's users leave `:latest` out, and its clients add it. */
  #fullName(name: string): string | undefined {
    const { hosts, assistants } = this.#services
    const known = (each: string) => hosts.models.has(each) || assistants.modelOf(each) || this.#settings(each)?.model
    return [name, `${name}:latest`, name.replace(/:latest$/, '')].find(known) ?? (this.#settings(name) && name)
  }

  #settings(name: string) {
    const { models } = this.#services.config
    return Object.hasOwn(models, name) ? models[name] : undefined
  }
}

export function listing({ name, assistant, runsTools, profile, cloudModel, places }: Target): ModelListing {
  const only = assistant && { embed: false, fill: false }
  return {
    ...profile,
    ...only,
    name,
    assistant,
    runsTools,
    online: places().some(isOnline),
    cloud: cloudModel !== undefined,
  }
}
