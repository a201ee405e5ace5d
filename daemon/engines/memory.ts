import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import * as z from 'zod'
import { type EngineInfo, inventory } from '../../shared/inventory.ts'
import { log } from '../../shared/log.ts'

const SAVE_DELAY_MS = 1000

const stored = z.object({ engines: inventory.shape.engines, lastUsed: z.string().optional() })

/** What outlasts the daemon: the last used chat model, and the models of engines that may be slow to come back. */
export class Memory {
  /** As they were when the daemon last ran. */
  readonly engines: EngineInfo[] = []
  lastUsed?: string
  readonly #file: string
  readonly #current: () => EngineInfo[]
  #timer?: NodeJS.Timeout

  constructor(dataDir: string, current: () => EngineInfo[]) {
    this.#file = join(dataDir, 'engines.json')
    this.#current = current
    try {
      const { engines, lastUsed } = stored.parse(JSON.parse(readFileSync(this.#file, 'utf8')))
      this.engines = engines
      this.lastUsed = lastUsed
    } catch {
      // All of it can be learnt again.
    }
  }

  used(model: string): void {
    if (model === this.lastUsed) return
    this.lastUsed = model
    this.saveSoon()
  }

  saveSoon(): void {
    this.#timer ??= setTimeout(() => this.flush(), SAVE_DELAY_MS).unref()
  }

  flush(): void {
    if (!this.#timer) return
    clearTimeout(this.#timer)
    this.#timer = undefined
    try {
      mkdirSync(dirname(this.#file), { recursive: true, mode: 0o700 })
      writeFileSync(`${this.#file}.new`, JSON.stringify({ engines: this.#current(), lastUsed: this.lastUsed }))
      renameSync(`${this.#file}.new`, this.#file)
    } catch (error) {
      log.warn("can't write {file}: {code}", { file: this.#file, code: (error as NodeJS.ErrnoException).code })
    }
  }
}
