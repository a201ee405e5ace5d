import { toFault } from '../../shared/faults.ts'
import type { ModelProfile } from '../../shared/inventory.ts'
import { log } from '../../shared/log.ts'
import { sameModel } from '../../shared/model-names.ts'
import type { Driver, EngineSettings } from './driver.ts'
import type { Engine } from './engine.ts'
import type { Memory } from './memory.ts'

const RENEW_MS = 60_000
const LOAD_MS = 10 * 60_000

/** Keeps one chat model loaded, by renewing it. A model that is pinned for ever would outlast the daemon. */
export class Warmer {
  readonly #engines: Engine[]
  readonly #settings: EngineSettings
  readonly #memory: Memory
  /** An engine gets a new driver each time it comes back, and then needs warming again. */
  readonly #visitedAt = new WeakMap<Driver, number>()
  #usedSinceStart: boolean

  constructor(engines: Engine[], settings: EngineSettings, memory: Memory, earlier?: Warmer) {
    this.#usedSinceStart = earlier ? earlier.#usedSinceStart : false
    this.#engines = engines
    this.#settings = settings
    this.#memory = memory
  }

  /** Called after each look at the engines. It acts only while nothing else uses the GPU. */
  tend(): void {
    const favourite = this.#favourite()
    const driver = favourite?.engine.driver
    if (!favourite || !driver || this.#engines.some(({ busy }) => busy)) return
    const { engine, model } = favourite
    const visitedAt = this.#visitedAt.get(driver)
    const interval = Math.min(RENEW_MS, (this.#settings.keepAlive ?? Infinity) / 2)
    if (visitedAt !== undefined && performance.now() - visitedAt < interval) return
    this.#visitedAt.set(driver, performance.now())

    const signal = AbortSignal.timeout(LOAD_MS)
    // Loading it again must not push out a model that somebody has loaded since.
    const hasRoom = !engine.info.models.some(({ chat, loaded }) => chat && loaded)
    const mustLoad = hasRoom || (visitedAt === undefined && !this.#usedSinceStart)
    engine
      .use(model.name, signal, async () => {
        if (mustLoad) await driver.load(model, signal)
        else if (model.loaded) await driver.renew?.(model, signal)
      })
      .catch((error) => log.warn("can't warm {model}: {code}", { model: model.name, code: toFault(error).code }))
  }

  used(model: string): void {
    this.#usedSinceStart = true
    this.#memory.used(model)
  }

  #favourite(): { engine: Engine; model: ModelProfile } | undefined {
    const { warm } = this.#settings
    if (!warm) return undefined
    const name = warm === true ? this.#memory.lastUsed : warm
    const choices = this.#engines
      .filter(({ info }) => info.online)
      .flatMap((engine) => engine.info.models.filter(({ chat }) => chat).map((model) => ({ engine, model })))
    if (name) return choices.find(({ model }) => sameModel(model.name, name))
    // Nothing has been used yet. With only one model there is no doubt which will be.
    return choices.length === 1 && !choices[0]?.model.loaded ? choices[0] : undefined
  }
}
