import { namesOfAids } from '../../../shared/aids.ts'
import type { Backend } from '../../../shared/events.ts'
import { Fault, toFault } from '../../../shared/faults.ts'
import { log } from '../../../shared/log.ts'
import { learning } from '../../upstreams/home/engine.ts'
import type { Place } from '../../upstreams/home/host.ts'
import { chatOn } from '../../upstreams/home/operations.ts'
import { isOnline } from '../../upstreams/home/placement.ts'
import type { Queues } from '../queue/index.ts'
import { calibrate } from './calibration.ts'

/** A calibration that fails so often is not tried again until the gateway restarts. */
const MOST_TRIES = 3

/** Has each model that is used with tools calibrated once, while its host is idle. */
export class Calibrator {
  readonly #queues: Queues
  readonly #quietMs: () => number | false
  readonly #underWay = new WeakSet<Place>()
  readonly #failures = new WeakMap<Place, number>()

  constructor(queues: Queues, quietMs: () => number | false) {
    this.#queues = queues
    this.#quietMs = quietMs
  }

  watching(place: Place, backend: Backend): Backend {
    return (chat, signal) => {
      if (chat.tools?.length) this.#consider(place)
      return backend(chat, signal)
    }
  }

  #consider(place: Place): void {
    // An engine that is not known to have grammars may be a paid service, and has little to choose from.
    const isDue = !place.learnt.calibration && place.profile.grammar && (this.#failures.get(place) ?? 0) < MOST_TRIES
    const quietMs = this.#quietMs()
    if (quietMs !== false && isDue && !this.#underWay.has(place)) void this.#calibrate(place, quietMs)
  }

  async #calibrate(place: Place, quietMs: number): Promise<void> {
    const { host, profile } = place
    const model = profile.name
    this.#underWay.add(place)
    try {
      const calibration = await calibrate({
        model,
        engine: (chat, signal) => chatOn(host, place.engine.id, chat, signal),
        target: { ...learning(place), mayThink: () => false },
        step: (work) =>
          this.#queues.of(host).idle.run(quietMs, (signal) => {
            // Loading the model would push out the one that people are using now.
            if (!isOnline(place) || !profile.loaded) throw new Fault('cancelled')
            return work(signal)
          }),
      })
      place.learnt.calibration = calibration
      host.learn(place)
      log.info('calibrated {model}: {aids}', { model, aids: namesOfAids(calibration.aids).join(', ') || 'no aids' })
    } catch (error) {
      const { code } = toFault(error)
      if (code !== 'cancelled') this.#failures.set(place, (this.#failures.get(place) ?? 0) + 1)
      log.info('the calibration of {model} is put off: {code}', { model, code })
    } finally {
      this.#underWay.delete(place)
    }
  }
}
