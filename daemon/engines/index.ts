import { setTimeout as sleep } from 'node:timers/promises'
import type { ChatSettings } from '../../shared/chat.ts'
import type { Embeddings, EmbedRequest } from '../../shared/embeddings.ts'
import { Fault } from '../../shared/faults.ts'
import type { EngineInfo } from '../../shared/inventory.ts'
import { log } from '../../shared/log.ts'
import type { Emit, EngineSettings } from './driver.ts'
import { Engine } from './engine.ts'
import { Memory } from './memory.ts'
import { placesOf } from './places.ts'
import { embedTruncating } from './truncation.ts'
import { Warmer } from './warmer.ts'

/** A slow engine joins later, rather than holding up the start. */
const FIRST_LOOK_MS = 2000
const LOOK_INTERVAL_MS = 2000

interface Options {
  config: EngineSettings
  dataDir: string
  /** Called when `list()` has changed, but not before `startEngines` has resolved. */
  onChange: () => void
}

export async function startEngines(options: Options): Promise<Engines> {
  const engines = new Engines(options)
  await engines.watch(options.onChange)
  return engines
}

const briefly = (looks: Promise<unknown>[]) =>
  Promise.race([Promise.all(looks), sleep(FIRST_LOOK_MS, undefined, { ref: false })])

/** All the engines of this machine. */
export class Engines {
  #engines: Engine[]
  readonly #memory: Memory
  #warmer: Warmer
  #onChange?: () => void
  #timer?: NodeJS.Timeout
  #list?: EngineInfo[]

  constructor({ config, dataDir }: Options) {
    // Only engines that answered in this run are saved, so one that was removed is forgotten.
    const answered = () => this.#engines.filter(({ hasAnswered }) => hasAnswered).map(({ info }) => info)
    this.#memory = new Memory(dataDir, answered)
    this.#engines = placesOf(config).map((place) => {
      const remembered = this.#memory.engines.find(({ id }) => id === place.id)
      return new Engine(place, config, () => this.#changed(), remembered)
    })
    this.#warmer = new Warmer(this.#engines, config, this.#memory)
  }

  async watch(onChange: () => void): Promise<void> {
    const lookAround = () => this.#engines.map((engine) => engine.look().then(() => this.#timer && this.#warmer.tend()))
    this.#timer = setInterval(lookAround, LOOK_INTERVAL_MS).unref()
    await briefly(lookAround())
    for (const { place, url, trouble } of this.#engines)
      if (place.configured && trouble) log.warn('no engine at {url}: {trouble}', { url, trouble })
    this.#onChange = onChange
  }

  /** New engines are looked at before old ones go, so that a model which both have is never missing. */
  async apply(config: EngineSettings): Promise<void> {
    const before = this.#engines
    const places = placesOf(config).map((place) => ({
      place,
      known: before.find((each) => each.place.id === place.id),
    }))
    const engines = places.map(({ place, known }) => known ?? new Engine(place, config, () => this.#changed()))
    await briefly(places.map(({ place }, index) => (engines[index] as Engine).apply(place, config)))
    this.#engines = engines
    this.#warmer = new Warmer(engines, config, this.#memory, this.#warmer)
    for (const engine of before) if (!engines.includes(engine)) engine.retire()
    this.#changed()
  }

  list(): EngineInfo[] {
    this.#list ??= this.#engines.filter(({ known }) => known).map(({ info }) => info)
    return this.#list
  }

  chat(engineId: string, settings: ChatSettings, prompt: Uint8Array, emit: Emit, signal: AbortSignal): Promise<void> {
    return this.#engine(engineId).use(settings.model, signal, async (driver, model) => {
      if (settings.fill?.suffix && !model.fill)
        throw new Fault('unsupported', `${model.name} can't complete text before a suffix.`, { param: 'suffix' })
      await driver.chat(model, settings, prompt, emit, signal)
      if (!settings.fill) this.#warmer.used(model.name)
    })
  }

  embed(engineId: string, request: EmbedRequest, signal: AbortSignal): Promise<Embeddings> {
    return this.#engine(engineId).use(request.model, signal, async (driver, model) => {
      const embed = (inputs: string[]) => driver.embed(model, { ...request, inputs }, signal)
      const embeddings = await (request.truncate ? embedTruncating(request.inputs, embed) : embed(request.inputs))
      const { vectors } = embeddings
      const width = vectors[0]?.length
      if (!width || vectors.length !== request.inputs.length || vectors.some(({ length }) => length !== width))
        throw new Fault('engine_error', 'The engine did not return one vector for each input.')
      // Several engines ignore `dimensions`, and vectors of the wrong width would spoil an index.
      if (request.dimensions && width !== request.dimensions)
        throw new Fault('bad_request', `${model.name} gives ${width} dimensions here, not ${request.dimensions}.`, {
          param: 'dimensions',
        })
      return embeddings
    })
  }

  warm(engineId: string, name: string, signal: AbortSignal): Promise<void> {
    return this.#engine(engineId).use(name, signal, (driver, model) => driver.load(model, signal))
  }

  async close(): Promise<void> {
    clearInterval(this.#timer)
    this.#timer = undefined
    this.#onChange = undefined
    this.#memory.flush()
    for (const engine of this.#engines) engine.close()
  }

  #engine(id: string): Engine {
    const engine = this.#engines.find(({ place }) => place.id === id)
    if (!engine) throw new Fault('engine_unavailable')
    return engine
  }

  #changed(): void {
    this.#list = undefined
    this.#memory.saveSoon()
    this.#onChange?.()
  }
}
