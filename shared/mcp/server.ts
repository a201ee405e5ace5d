import { Fault, toFault } from '../faults.ts'
import type { ToolInfo, ToolServerInfo } from '../inventory.ts'
import { log } from '../log.ts'
import type { ToolRequest, ToolResult } from '../tunnel/protocol.ts'
import { cutResult } from './cut.ts'
import type { Endpoint, Session } from './session.ts'

const FIRST_RETRY_MS = 250
const LONGEST_RETRY_MS = 30_000
/** A session that lasted this long was sound, so the next restart is quick again. */
const SOUND_MS = 30_000
/** Not every server announces changes to its tools. */
const RELIST_MS = 60_000

export interface ServerOptions {
  name: string
  cloud: boolean
  timeout: number
  /** Called for each new connection. */
  endpoint(): Endpoint | Promise<Endpoint>
  /** Explains a failed start for the log. */
  explain?(error: Error): string
  /** If set, the server is kept running and watched. If not, it is reached only when `ready` is called. */
  onChange?(): void
}

/** An MCP server through all its crashes and changes. Both the daemon and the gateway use it. */
export class ToolServer {
  readonly #options: ServerOptions
  /** Kept while it is down, so that a call gets a clear error and the model's prompt stays the same. */
  #tools: ToolInfo[] = []
  #session?: Session
  #onlineSince?: number
  #checking?: Promise<void>
  #doubted = false
  #dueAt = 0
  #retryMs = FIRST_RETRY_MS
  #timer?: ReturnType<typeof setTimeout>
  #closed = false

  constructor(options: ServerOptions) {
    this.#options = options
  }

  get info(): ToolServerInfo {
    const { name, cloud } = this.#options
    return { name, cloud, online: this.#onlineSince !== undefined, tools: this.#tools }
  }

  /** Connects or lists the tools again, if either is due. It never rejects: see `info.online`. */
  async ready(): Promise<void> {
    if (performance.now() >= this.#dueAt) this.#check()
    await this.#checking
  }

  /** Throws `tool_unavailable` only if the call surely never started. */
  async call(request: ToolRequest, signal: AbortSignal): Promise<ToolResult> {
    const { text, failed } = await this.#send(request, signal).catch(async (error) => {
      if (toFault(error).code !== 'tool_unavailable' || !this.info.online) throw error
      // An HTTP server that has restarted turns the old session away. The check drops it, and the next one connects.
      await this.#check()
      if (!this.info.online) await this.#check()
      return this.#send(request, signal)
    })
    return { text: cutResult(text, request.maxChars), failed }
  }

  async close(): Promise<void> {
    this.#closed = true
    clearTimeout(this.#timer)
    await this.#session?.close()
  }

  async #send({ tool, arguments: text }: ToolRequest, signal: AbortSignal): Promise<ToolResult> {
    const { name, timeout } = this.#options
    if (!this.#session || !this.info.online)
      throw new Fault('tool_unavailable', `The tool server ${name} is not running.`)
    return this.#session.call(tool, text, timeout, signal)
  }

  #check(): Promise<void> {
    this.#checking ??= this.#list().finally(() => {
      this.#checking = undefined
    })
    return this.#checking
  }

  async #list(): Promise<void> {
    const before = JSON.stringify(this.info)
    try {
      const session = this.#session ?? (await this.#connect())
      this.#doubted = false
      const tools = await session.listTools()
      if (session !== this.#session) return
      this.#tools = tools
      this.#onlineSince ??= performance.now()
      this.#checkIn(this.#doubted ? FIRST_RETRY_MS : RELIST_MS)
      if (JSON.stringify(this.info) !== before) this.#options.onChange?.()
    } catch (error) {
      this.#lose(error as Error)
    }
  }

  async #connect(): Promise<Session> {
    const [{ Session }, endpoint] = await Promise.all([import('./session.ts'), this.#options.endpoint()])
    if (this.#closed) throw new Fault('shutting_down')
    const isCurrent = () => session === this.#session
    const session: Session = new Session(endpoint, {
      // An idle stream would keep a Durable Object awake.
      listens: this.#options.onChange !== undefined,
      onDoubt: () => isCurrent() && this.#doubt(),
      onClose: () => isCurrent() && this.info.online && this.#lose(),
    })
    this.#session = session
    await session.open()
    return session
  }

  #doubt(): void {
    this.#doubted = true
    if (this.info.online) void this.#check()
  }

  #lose(error?: Error): void {
    const { name, explain, onChange } = this.#options
    const session = this.#session
    const since = this.#onlineSince
    this.#session = this.#onlineSince = undefined
    void session?.close()
    if (this.#closed) return
    // Once it has had calls, what a server says may quote them.
    const trouble = since === undefined && error ? (explain?.(error) ?? error.message) : 'it stopped'
    log.warn('tool server {name} is down: {trouble}', { name, trouble: trouble.slice(0, 1000) })
    if (performance.now() - (since ?? Infinity) > SOUND_MS) this.#retryMs = FIRST_RETRY_MS
    this.#checkIn(this.#retryMs)
    this.#retryMs = Math.min(this.#retryMs * 2, LONGEST_RETRY_MS)
    if (since !== undefined) onChange?.()
  }

  #checkIn(ms: number): void {
    this.#dueAt = performance.now() + ms
    clearTimeout(this.#timer)
    // A timer would keep a Durable Object awake, so the gateway's servers have none.
    if (this.#options.onChange && !this.#closed) this.#timer = setTimeout(() => this.#check(), ms)
  }
}
