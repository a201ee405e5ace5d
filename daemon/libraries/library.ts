import { join } from 'node:path'
import { Worker } from 'node:worker_threads'
import { type BirpcReturn, createBirpc } from 'birpc'
import type { LibraryConfig } from '../../shared/config/tools.ts'
import { Fault } from '../../shared/faults.ts'
import type { ToolServerInfo } from '../../shared/inventory.ts'
import { type LibraryState, MAX_QUERY_CHARACTERS, SEARCH_TOOL } from '../../shared/libraries.ts'
import { log } from '../../shared/log.ts'
import { startOf } from '../../shared/mcp/cut.ts'
import type { ToolRequest, ToolResult } from '../../shared/tunnel/protocol.ts'
import { expandHome } from '../environment.ts'
import { Embedding, type Gpu } from './embedding.ts'
import type { ThreadCalls, ThreadEvents, ThreadSettings } from './thread/index.ts'
import { HOW_TO_USE, readArguments, resultOf, searchArguments, toolsOf, usualLimit } from './tools.ts'

/** The gateway stores each report, so progress is told this often at most. */
const TELL_EVERY_MS = 2000
const READ_AHEAD = 200
const THREAD = new URL(import.meta.url.endsWith('.ts') ? './thread/index.ts' : './library-thread.js', import.meta.url)
/** Left to itself, a busy thread keeps far more garbage than it has data. */
const THREAD_MEMORY = { maxYoungGenerationSizeMb: 8, maxOldGenerationSizeMb: 512 }

export interface LibraryOptions extends Gpu {
  dataDir: string
  onChange(): void
}

/** A folder that is kept indexed, and offered as a tool server. */
export class Library {
  readonly #name: string
  readonly #config: LibraryConfig
  readonly #onChange: () => void
  readonly #worker: Worker
  readonly #thread: BirpcReturn<ThreadCalls>
  readonly #embedding: Embedding
  readonly #stop = new AbortController()
  readonly #started: Promise<void>
  #state?: LibraryState
  #isOnline = false
  #toldAt = 0
  #telling?: NodeJS.Timeout

  constructor(name: string, config: LibraryConfig, { dataDir, onChange, ...gpu }: LibraryOptions) {
    this.#name = name
    this.#config = config
    this.#onChange = onChange
    const workerData: ThreadSettings = {
      root: expandHome(config.path),
      indexFile: join(dataDir, 'libraries', `${name}.sqlite`),
    }
    this.#worker = new Worker(THREAD, { workerData, resourceLimits: THREAD_MEMORY })
    this.#worker.on('error', (error: Error) => this.#fail(error))
    const events: ThreadEvents = { changed: () => this.#changed() }
    this.#thread = createBirpc<ThreadCalls>(
      { ...events },
      {
        post: (message) => this.#worker.postMessage(message),
        on: (listener) => this.#worker.on('message', listener),
        timeout: -1,
      },
    )
    this.#embedding = new Embedding(config, gpu, this.#thread)
    this.#started = this.#embedding.start(this.#stop.signal, () => this.#changed()).catch((error) => this.#fail(error))
  }

  get info(): ToolServerInfo {
    const library = this.#state ?? { files: 0, pending: 0, skipped: 0, notes: [], trouble: 'it is starting' }
    return { name: this.#name, online: this.#isOnline, cloud: this.#config.cloud, tools: toolsOf(this.#name), library }
  }

  async call({ tool, arguments: text, maxChars }: ToolRequest, signal: AbortSignal): Promise<ToolResult> {
    await this.#started
    if (!this.#state) await this.#tell()
    if (!this.#isOnline)
      throw new Fault('tool_unavailable', `${this.#name} can't be searched: ${this.#state?.trouble}.`)
    if (tool === SEARCH_TOOL) {
      const asked = searchArguments.parse(JSON.parse(text))
      const embedded = await this.#embedding.ofQuery(startOf(asked.query, MAX_QUERY_CHARACTERS), signal)
      const found = await this.#thread.search(asked.query, asked.limit ?? usualLimit(maxChars), embedded)
      const ending = [
        found.length ? HOW_TO_USE : 'Nothing was found.',
        this.#state?.pending && 'Some files are not fully indexed yet.',
      ]
      return resultOf(found, maxChars, () => ending.filter(Boolean).join(' '))
    }
    const { path, page, passage } = readArguments.parse(JSON.parse(text))
    const { found, note } = await this.#thread.passagesFrom(path, page ?? 0, passage ?? 0, READ_AHEAD)
    if (!found.length)
      return { text: note ?? 'There is no such document or page. Use a path that a search gave.', failed: true }
    return resultOf(found, maxChars, (left) =>
      [left && `[It goes on at passage ${left.number}.]`, note].filter(Boolean).join(' '),
    )
  }

  async close(): Promise<void> {
    this.#stop.abort()
    clearTimeout(this.#telling)
    this.#thread.$close()
    await this.#worker.terminate()
  }

  #changed(): void {
    this.#telling ??= setTimeout(
      () => {
        this.#telling = undefined
        this.#toldAt = Date.now()
        void this.#started.then(() => this.#tell())
      },
      Math.max(0, this.#toldAt + TELL_EVERY_MS - Date.now()),
    )
  }

  async #tell(): Promise<void> {
    try {
      const { embedder, isWanted, trouble } = this.#embedding
      const state = await this.#thread.state(isWanted)
      this.#isOnline = !state.trouble
      this.#state = { ...state, embedder: embedder?.name, trouble: state.trouble ?? trouble }
      this.#onChange()
    } catch (error) {
      this.#fail(error as Error)
    }
  }

  #fail({ message }: Error): void {
    if (this.#stop.signal.aborted) return
    log.error('the library {name} has stopped: {message}', { name: this.#name, message })
    this.#isOnline = false
    this.#state = {
      files: 0,
      pending: 0,
      skipped: 0,
      notes: [],
      trouble: `its index failed (${message}); delete libraries/${this.#name}.sqlite in the daemon's dataDir, and restart it`,
    }
    this.#onChange()
    void this.close()
  }
}
