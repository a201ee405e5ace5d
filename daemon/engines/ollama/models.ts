import * as z from 'zod'
import { Fault } from '../../../shared/faults.ts'
import type { ModelProfile } from '../../../shared/inventory.ts'
import type { EngineClient } from '../client.ts'
import { type EngineSettings, overridesOf } from '../driver.ts'

const listed = z.object({
  name: z.string(),
  digest: z.string().optional(),
  size: z.number().optional(),
  modified_at: z.string().optional(),
  remote_host: z.string().optional(),
  context_length: z.number().optional(),
})
export const modelList = z.object({ models: z.array(listed).nullable() })

const shown = z.object({
  capabilities: z.array(z.string()).default(['completion']),
  model_info: z.record(z.string(), z.unknown()).nullish(),
  parameters: z.string().optional(),
  remote_host: z.string().optional(),
})

export interface OllamaModel {
  digest?: string
  profile: Omit<ModelProfile, 'loaded'>
  /** It takes a level of thinking, and can't switch thinking off. */
  thinksInLevels: boolean
  /** The context that it is loaded with now, perhaps by another client. */
  loadedWith?: number
}

/** Ollama's local models. Each is asked about once, and again when its digest changes. */
export class OllamaModels {
  readonly #client: EngineClient
  readonly #settings: EngineSettings
  #known = new Map<string, OllamaModel>()

  constructor(client: EngineClient, settings: EngineSettings) {
    this.#client = client
    this.#settings = settings
  }

  get(name: string): OllamaModel | undefined {
    return this.#known.get(name)
  }

  async survey(): Promise<ModelProfile[]> {
    const tags = await this.#client.ask(modelList, '/api/tags')
    if (!tags) throw new Fault('engine_unavailable')
    const running = (await this.#client.ask(modelList, '/api/ps'))?.models ?? []
    const found = new Map<string, OllamaModel>()
    const profiles: ModelProfile[] = []
    for (const tag of tags.models ?? []) {
      const known = this.#known.get(tag.name)
      const model = known && known.digest === tag.digest ? known : await this.#describe(tag)
      if (!model) continue
      const run = running.find(({ name, digest }) => name === tag.name || (digest && digest === tag.digest))
      found.set(tag.name, { ...model, loadedWith: run?.context_length })
      profiles.push({ ...model.profile, loaded: Boolean(run) })
    }
    this.#known = found
    return profiles
  }

  /** Undefined for a model that runs in Ollama's cloud, or that Ollama can't read. */
  async #describe({
    name,
    digest,
    size,
    modified_at,
    remote_host,
  }: z.infer<typeof listed>): Promise<OllamaModel | undefined> {
    if (remote_host) return undefined
    const facts = await this.#client.ask(shown, '/api/show', { model: name })
    if (!facts || facts.remote_host) return undefined
    const can = (capability: string) => facts.capabilities.includes(capability)
    const architecture = facts.model_info?.['general.architecture']
    const maximum = Number(facts.model_info?.[`${architecture}.context_length`]) || Infinity
    const ofModelfile = Number(facts.parameters?.match(/^num_ctx\s+(\d+)/m)?.[1])
    const wanted = overridesOf(this.#settings, name)?.context ?? (ofModelfile || this.#settings.context)
    const profile = {
      name,
      size,
      modifiedAt: Date.parse(modified_at ?? '') || undefined,
      chat: can('completion'),
      embed: can('embedding'),
      tools: can('tools'),
      vision: can('vision'),
      thinking: can('thinking'),
      fill: can('insert'),
      grammar: true,
      wholeCalls: true,
      stopsEmbedding: true,
      stripsConstraints: true,
      context: Math.min(wanted, maximum),
    }
    return { digest, profile, thinksInLevels: architecture === 'gptoss' }
  }
}
