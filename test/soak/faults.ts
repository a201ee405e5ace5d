import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Part } from '../support/part.ts'

type Parts = Record<'gateway' | 'daemon' | 'engine', Part>

/** Breaks things on purpose, and so can tell what broke by itself. */
export class Faults {
  /** Each takes the milliseconds for which it lasts. */
  readonly all: ((ms: number) => unknown)[]
  readonly #parts: Parts
  readonly #toolFolder: string
  readonly #deaths: string[] = []
  #provokedClosings = 0

  constructor(parts: Parts, toolFolder: string) {
    this.#parts = parts
    this.#toolFolder = toolFolder
    this.all = [
      ...(Object.keys(parts) as (keyof Parts)[]).flatMap((name) => [
        (ms) => this.crash(name, ms),
        (ms) => this.#freeze(name, ms),
      ]),
      () => this.#signalTools('SIGKILL'),
      (ms) => this.#freezeTools(ms),
    ]
  }

  async crash(name: keyof Parts, ms: number): Promise<void> {
    const part = this.#parts[name]
    if (!part.alive) this.#deaths.push(name)
    const closingsBefore = this.#closings()
    await part.kill()
    await sleep(ms)
    await part.start()
    // A killed daemon logs nothing, and no freeze is long enough to close the tunnel.
    if (name === 'gateway' && this.#closings() > closingsBefore) this.#provokedClosings++
  }

  /** The processes that died and the times that the tunnel closed, other than by a fault from here. */
  unprovoked() {
    const dead = Object.keys(this.#parts).filter((name) => !this.#parts[name].alive)
    return { deaths: [...this.#deaths, ...dead], tunnelClosings: this.#closings() - this.#provokedClosings }
  }

  /** The daemon dials again right after a connection only if it has lost that one. */
  #closings(): number {
    const steps = this.#parts.daemon.log.match(/(?<="message":")(connected to|dialling)/g) ?? []
    return steps.filter((step, at) => step === 'dialling' && steps[at - 1] === 'connected to').length
  }

  async #freeze(name: keyof Parts, ms: number): Promise<void> {
    this.#parts[name].freeze()
    await sleep(ms)
    this.#parts[name].thaw()
  }

  async #freezeTools(ms: number): Promise<void> {
    this.#signalTools('SIGSTOP')
    await sleep(ms)
    this.#signalTools('SIGCONT')
  }

  #signalTools(signal: NodeJS.Signals): void {
    try {
      process.kill(Number(readFileSync(join(this.#toolFolder, 'pid'), 'utf8')), signal)
    } catch {
      // It went with its daemon, and the next one is still starting.
    }
  }
}
