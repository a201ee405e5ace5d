import { isDeepStrictEqual } from 'node:util'
import { Fault } from '../../shared/faults.ts'
import type { EngineInfo, ModelProfile } from '../../shared/inventory.ts'
import { log } from '../../shared/log.ts'
import { EngineClient } from './client.ts'
import { findCompatible } from './compatible/driver.ts'
import { type Driver, type EngineSettings, overridesOf, type Survey } from './driver.ts'
import { findOllama } from './ollama/driver.ts'
import type { Place } from './places.ts'

const MOST_MODELS = 500
const LONGEST_NAME = 512

/** One place where an engine may run: what is there now, and what it offers. */
export class Engine {
  place: Place
  /** Replaced, never changed, so that a change shows as a new object. */
  info: EngineInfo
  /** Why it is offline. */
  trouble?: string
  hasAnswered = false
  /** Requests under way. */
  busy = 0
  /** Set while it is online. */
  driver?: Driver
  #settings: EngineSettings
  readonly #onChange: () => void
  #client?: EngineClient
  #apiKey?: string
  #looking?: Promise<void>
  #closed = false
  #hasOldDriver = false
  #isRetired = false

  constructor(place: Place, settings: EngineSettings, onChange: () => void, remembered?: EngineInfo) {
    this.place = place
    this.#settings = settings
    this.#onChange = onChange
    this.info = { id: place.id, kind: 'unknown', slots: place.slots ?? 1, models: [], ...remembered, online: false }
  }

  get url(): string | undefined {
    return this.#client?.url
  }

  /** Whether it is worth reporting: most of the usual ports never hold an engine. */
  get known(): boolean {
    return this.place.configured || this.info.online || this.info.models.length > 0
  }

  /** Brings `info` up to date. Never rejects. */
  look(): Promise<void> {
    this.#looking ??= this.#look().finally(() => {
      this.#looking = undefined
    })
    return this.#looking
  }

  /** Runs `work` on a model that the engine lists. No other name ever reaches it: some would download that model. */
  async use<T>(name: string, signal: AbortSignal, work: (driver: Driver, model: ModelProfile) => Promise<T>) {
    if (!this.driver) await this.look()
    const { driver } = this
    if (!driver) throw new Fault('engine_unavailable')
    const model = this.info.models.find((each) => each.name === name)
    if (!model) throw new Fault('model_not_found', `The engine has no model "${name}".`)
    this.busy++
    try {
      const result = await work(driver, model)
      if (!model.loaded) void this.look()
      return result
    } catch (cause) {
      signal.throwIfAborted()
      const fault = cause instanceof Fault ? cause : new Fault('engine_error', undefined, { cause })
      if (fault.status >= 500 || fault.code === 'model_not_found') void this.look()
      throw fault
    } finally {
      if (!--this.busy && this.#isRetired) this.close()
    }
  }

  /** It goes on serving with its old driver until it has one with these settings. */
  async apply(place: Place, settings: EngineSettings): Promise<void> {
    await this.#looking
    this.place = place
    this.#settings = settings
    this.#hasOldDriver = true
    await this.look()
  }

  /** Closes it when its requests have ended. */
  retire(): void {
    this.#isRetired = true
    if (!this.busy) this.close()
  }

  close(): void {
    this.#closed = true
    this.#client?.close()
  }

  async #look(): Promise<void> {
    try {
      const survey = !this.#hasOldDriver && (await this.driver?.survey().catch(() => undefined))
      if (survey) this.#offer(survey)
      else await this.#identify()
    } catch (error) {
      // Some engines answer nothing else while they work. If it has died, its requests end and the next look tells.
      if (this.#closed || (this.busy && this.driver)) return
      this.driver = undefined
      this.trouble = error instanceof Fault ? error.message : 'Its answers are not those of a known engine.'
      this.#update({ ...this.info, online: false })
    }
  }

  async #identify(): Promise<void> {
    const address = await this.place.locate()
    if (!address || this.#closed) throw new Fault('engine_unavailable')
    if (!this.#client || !address.url.startsWith(this.#client.url) || address.apiKey !== this.#apiKey)
      this.#client = new EngineClient(address)
    this.#apiKey = address.apiKey
    const client = this.#client
    const driver = (await findOllama(client, this.#settings)) ?? (await findCompatible(client, this.#settings))
    const survey = await driver.survey()
    this.driver = driver
    this.#hasOldDriver = false
    this.trouble = undefined
    this.hasAnswered = true
    this.#offer(survey, driver.kind)
  }

  #offer({ models, slots }: Survey, kind = this.info.kind): void {
    // The driver has settled the context already, because Ollama caps it.
    const offered = models
      .filter(({ name }) => name && name.length <= LONGEST_NAME)
      .slice(0, MOST_MODELS)
      .map((model) => ({ ...model, ...overridesOf(this.#settings, model.name), context: model.context }))
      .filter(({ chat, embed }) => chat || embed)
    this.#update({ id: this.place.id, kind, online: true, slots: this.place.slots ?? slots ?? 1, models: offered })
  }

  #update(info: EngineInfo): void {
    if (isDeepStrictEqual(info, this.info)) return
    if (info.online && !this.info.online) log.info('found {kind} at {url}', { kind: info.kind, url: this.url })
    if (!info.online) log.warn('lost {kind} at {url}', { kind: info.kind, url: this.url })
    this.info = info
    this.#onChange()
  }
}
