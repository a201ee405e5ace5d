import { concatBytes } from '../shared/bytes.ts'
import { Fault, toFault } from '../shared/faults.ts'
import { logFault } from '../shared/log.ts'
import type { Channel } from '../shared/tunnel/channel.ts'
import { pack, unpack } from '../shared/tunnel/json.ts'
import { chatSettings, embedInputs, type Operation, operation, toolRequest } from '../shared/tunnel/protocol.ts'
import { Batcher } from './batcher.ts'
import { DocumentReader } from './documents/index.ts'
import type { Engines } from './engines/index.ts'
import type { GpuGate } from './gpu-gate.ts'
import type { ToolServers } from './tools/index.ts'

const NO_PROGRESS_MS = 10 * 60_000
const SWEEP_MS = 5000

interface Task {
  channel: Channel
  signal: AbortSignal
  /** When the engine got it or last produced something. Unset while it waits, and for tools. */
  progressAt?: number
}

type Of<Type> = Extract<Operation, { type: Type }>

/** Carries out what the gateway asks for. */
export class Operations {
  readonly gate: GpuGate
  readonly documents = new DocumentReader()
  readonly batcher = new Batcher()
  readonly #engines: Engines
  readonly #tools: ToolServers
  readonly #tasks = new Set<Task>()

  constructor(engines: Engines, tools: ToolServers, gate: GpuGate) {
    this.gate = gate
    this.#engines = engines
    this.#tools = tools
    setInterval(() => this.#endStalled(), SWEEP_MS).unref()
  }

  get underway(): number {
    return this.#tasks.size
  }

  async run(channel: Channel, request: Uint8Array): Promise<void> {
    const stop = new AbortController()
    const task: Task = { channel, signal: stop.signal }
    channel.onFault = (fault) => stop.abort(fault)
    this.#tasks.add(task)
    try {
      const asked = unpack(operation, request)
      if (asked.type === 'chat') await this.#chat(asked, task)
      else if (asked.type === 'embed') await this.#embed(asked, task)
      else if (asked.type === 'warm') await this.#warm(asked, task)
      else if (asked.type === 'read') await this.#read(asked, task)
      else channel.send(pack(await this.#tools.call(unpack(toolRequest, await channel.read()), task.signal)))
      channel.end()
    } catch (error) {
      const fault = toFault(error)
      logFault(fault)
      channel.fail(fault)
    } finally {
      this.#tasks.delete(task)
    }
  }

  async #chat({ engine, settings: given }: Of<'chat'>, task: Task): Promise<void> {
    const settings = given ?? unpack(chatSettings, await task.channel.read())
    const prompt = await task.channel.read()
    if (!prompt) throw new Fault('protocol_error')
    const { emit, flush } = this.batcher.writer(task.channel)
    const onBatch: typeof emit = (batch) => {
      task.progressAt = performance.now()
      return emit(batch)
    }
    try {
      await this.#onGpu('chat', engine, task, () => this.#engines.chat(engine, settings, prompt, onBatch, task.signal))
    } finally {
      flush()
    }
  }

  async #embed({ engine, model, dimensions, truncate }: Of<'embed'>, task: Task): Promise<void> {
    const inputs = unpack(embedInputs, await task.channel.read())
    const request = { model, dimensions, truncate, inputs }
    const { vectors, tokens } = await this.#onGpu('slice', engine, task, () =>
      this.#engines.embed(engine, request, task.signal),
    )
    task.channel.send(pack({ tokens, ms: performance.now() - (task.progressAt ?? 0) }))
    task.channel.send(concatBytes(vectors.map((each) => new Uint8Array(each.buffer, each.byteOffset, each.byteLength))))
  }

  async #read({ name, mostBytes }: Of<'read'>, { channel, signal }: Task): Promise<void> {
    const bytes = await channel.read()
    if (!bytes) throw new Fault('protocol_error')
    const text = pack(await this.documents.read(name, bytes, signal))
    if (text.length > mostBytes)
      throw new Fault('too_large', `It has over ${mostBytes / 1e6} MB of text. Send a part of it.`, {
        problem: 'file_too_long',
      })
    channel.send(text)
  }

  #warm({ engine, model }: Of<'warm'>, task: Task): Promise<void> {
    return this.#onGpu('chat', engine, task, () => this.#engines.warm(engine, model, task.signal))
  }

  #onGpu<T>(kind: 'chat' | 'slice', engine: string, task: Task, work: () => Promise<T>): Promise<T> {
    return this.gate.run(kind, engine, task.signal, () => {
      task.progressAt = performance.now()
      return work()
    })
  }

  #endStalled(): void {
    for (const { channel, progressAt = Infinity } of this.#tasks)
      if (performance.now() - progressAt > NO_PROGRESS_MS)
        channel.fail(new Fault('stalled', 'The engine produced nothing for ten minutes.'))
  }
}
