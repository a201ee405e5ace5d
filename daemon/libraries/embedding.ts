import { setTimeout as sleep } from 'node:timers/promises'
import type { BirpcReturn } from 'birpc'
import type { LibraryConfig } from '../../shared/config/tools.ts'
import { toFault } from '../../shared/faults.ts'
import { SliceSize, weightOf } from '../../shared/slice-size.ts'
import type { Engines } from '../engines/index.ts'
import type { GpuGate } from '../gpu-gate.ts'
import { chooseEmbedder, type Embedder } from './embedder.ts'
import type { ThreadCalls } from './thread/index.ts'
import type { Embedded } from './thread/vectors.ts'

const LOOK_EVERY_MS = 500
const RETRY_MS = 5000
const SLICE_LIMIT_MS = 10 * 60_000
/** A search that can't get its vector by then goes by its words alone. */
const QUERY_LIMIT_MS = 5000

export interface Gpu {
  engines: Pick<Engines, 'list' | 'embed'>
  gate: GpuGate
}

/** Gets a library's vectors, in slices that wait at the gate like any other embedding work. */
export class Embedding {
  embedder?: Embedder
  #fault?: string
  readonly #config: LibraryConfig
  readonly #gpu: Gpu
  readonly #thread: BirpcReturn<ThreadCalls>
  #size = new SliceSize()

  constructor(config: LibraryConfig, gpu: Gpu, thread: BirpcReturn<ThreadCalls>) {
    this.#config = config
    this.#gpu = gpu
    this.#thread = thread
  }

  get isWanted(): boolean {
    return Boolean(this.embedder ?? this.#config.embedder)
  }

  get trouble(): string | undefined {
    if (!this.isWanted) return undefined
    if (!this.embedder) return `no engine has the embedder ${this.#config.embedder}, so it is searched by words alone`
    return this.#fault && `${this.embedder.name} gives no vectors (${this.#fault}), so it is searched by words alone`
  }

  /** Resolves once the embedder is known. */
  async start(signal: AbortSignal, onChange: () => void): Promise<void> {
    await this.#choose((await this.#thread.lastEmbedder())?.name)
    void this.#keepUp(signal, onChange)
  }

  async ofQuery(query: string, signal: AbortSignal): Promise<Embedded | undefined> {
    const { embedder } = this
    if (!embedder?.online) return undefined
    const limited = AbortSignal.any([signal, AbortSignal.timeout(QUERY_LIMIT_MS)])
    const work = () => this.#embed(embedder, [embedder.prefixes.query + query], limited)
    // Somebody is waiting for it, so it goes ahead of the slices.
    const [vector] = await this.#gpu.gate.run('chat', embedder.engine, limited, work).catch(() => [])
    return vector && { identity: embedder.identity, vector }
  }

  async #keepUp(signal: AbortSignal, onChange: () => void): Promise<void> {
    while (!signal.aborted) {
      const before = [this.embedder?.identity, this.#fault].join()
      let restMs = RETRY_MS
      try {
        await this.#choose(this.embedder?.name)
        restMs = this.embedder && (await this.#embedSlice(this.embedder, signal)) ? 0 : LOOK_EVERY_MS
        this.#fault = undefined
      } catch (error) {
        this.#fault = toFault(error).code
      }
      if (!restMs || before !== [this.embedder?.identity, this.#fault].join()) onChange()
      if (restMs) await sleep(restMs, undefined, { ref: false })
    }
  }

  async #choose(last?: string): Promise<void> {
    const before = this.embedder
    const embedder = chooseEmbedder(this.#config, this.#gpu.engines.list(), last)
    if (embedder && embedder.identity !== before?.identity) {
      this.#size = new SliceSize()
      await this.#thread.useEmbedder(embedder)
    }
    this.embedder = embedder
  }

  /** Returns whether there was one. */
  async #embedSlice(embedder: Embedder, signal: AbortSignal): Promise<boolean> {
    const slice = await this.#thread.nextSlice(this.#size.weight)
    if (!slice.length) return false
    const texts = slice.map(({ text }) => text)
    const vectors = await this.#inTurn(embedder, texts, signal).catch(() => this.#oneByOne(embedder, texts, signal))
    await this.#thread.addVectors(
      embedder,
      slice.map(({ id }) => id),
      vectors,
    )
    return true
  }

  /** One text that the engine refuses must not hold up the rest. If it refuses a plain word too, the fault is its own. */
  async #oneByOne(embedder: Embedder, texts: string[], signal: AbortSignal) {
    const vectors = []
    for (const text of texts) {
      const alone = () => this.#inTurn(embedder, [text], signal)
      const [vector] = await alone().catch(async () => {
        await this.#inTurn(embedder, ['Hello'], signal)
        return alone().catch(() => [])
      })
      vectors.push(vector)
    }
    return vectors
  }

  #inTurn(embedder: Embedder, texts: string[], signal: AbortSignal): Promise<Float32Array[]> {
    return this.#gpu.gate.run('slice', embedder.engine, signal, async () => {
      const startedAt = performance.now()
      const inputs = texts.map((text) => embedder.prefixes.passage + text)
      const vectors = await this.#embed(
        embedder,
        inputs,
        AbortSignal.any([signal, AbortSignal.timeout(SLICE_LIMIT_MS)]),
      )
      const weight = texts.reduce((sum, text) => sum + weightOf(text), 0)
      this.#size.record(weight, performance.now() - startedAt)
      return vectors
    })
  }

  async #embed({ engine, name }: Embedder, inputs: string[], signal: AbortSignal): Promise<Float32Array[]> {
    return (await this.#gpu.engines.embed(engine, { model: name, inputs, truncate: true }, signal)).vectors
  }
}
