// The only file that uses the MCP client, which is large: import it when a server is first needed.
import {
  Client,
  type FetchLike,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type Tool,
  type Transport,
} from '@modelcontextprotocol/client'
import manifest from '../../package.json' with { type: 'json' }
import { Fault, toFault } from '../faults.ts'
import type { ToolInfo } from '../inventory.ts'
import { parseExact } from '../json.ts'
import { timerDelay } from '../timers.ts'
import type { ToolResult } from '../tunnel/protocol.ts'
import { contentOf } from './content.ts'
import { startOf } from './cut.ts'

const MAX_TOOLS = 500
const MAX_TITLE_CHARS = 100
const MAX_DESCRIPTION_CHARS = 4000
const HTTP_PATIENCE_MS = 10_000
/** `npx` and `uvx` may first have to download the server. */
const STDIO_PATIENCE_MS = 120_000

export type Endpoint = ({ url: string; headers: Record<string, string> } | { stdio: Transport }) & {
  /** File URLs. */
  roots?: string[]
}

export interface SessionEvents {
  /** Whether to keep a stream open to an HTTP server, for what it announces. */
  listens: boolean
  /** The tool list has changed, or the connection needs checking. */
  onDoubt(): void
  onClose(): void
}

/** One connection to an MCP server. */
export class Session {
  readonly #client: Client
  readonly #transport: Transport
  readonly #patienceMs: number
  #tools = new Map<string, Tool>()

  constructor(endpoint: Endpoint, { listens, onDoubt, onClose }: SessionEvents) {
    const { roots } = endpoint
    const overHttp = 'url' in endpoint
    this.#patienceMs = overHttp ? HTTP_PATIENCE_MS : STDIO_PATIENCE_MS
    this.#transport = overHttp
      ? new StreamableHTTPClientTransport(new URL(endpoint.url), {
          requestInit: { headers: endpoint.headers },
          fetch: listens ? undefined : withoutListening,
        })
      : endpoint.stdio
    this.#client = new Client(
      { name: manifest.name, version: manifest.version },
      {
        capabilities: roots ? { roots: {} } : {},
        // On stdio the probe for newer revisions would start each server twice.
        versionNegotiation: { mode: overHttp ? 'auto' : 'legacy' },
        listChanged: listens ? { tools: { autoRefresh: false, onChanged: onDoubt } } : undefined,
        logger: {},
      },
    )
    if (roots) this.#client.setRequestHandler('roots/list', () => ({ roots: roots.map((uri) => ({ uri })) }))
    this.#client.onclose = onClose
    // HTTP has no connection to lose, so a broken stream is the only sign that the server has gone.
    if (overHttp) this.#client.onerror = onDoubt
  }

  open(): Promise<void> {
    return this.#client.connect(this.#transport, { timeout: this.#patienceMs })
  }

  /** The client follows the pages. */
  async listTools(): Promise<ToolInfo[]> {
    const { tools } = await this.#client.listTools(undefined, { timeout: this.#patienceMs, cacheMode: 'bypass' })
    this.#tools = new Map(tools.slice(0, MAX_TOOLS).map((tool) => [tool.name, tool]))
    return [...this.#tools.values()].map(({ name, title, description, inputSchema, annotations }) => ({
      name,
      title: startOf(title ?? annotations?.title ?? '', MAX_TITLE_CHARS) || undefined,
      description: description && startOf(description, MAX_DESCRIPTION_CHARS),
      inputSchema,
      readOnly: annotations?.readOnlyHint === true,
    }))
  }

  /** Throws `tool_unavailable` only if the call surely never started. */
  async call(name: string, argumentsText: string, timeout: number, signal: AbortSignal): Promise<ToolResult> {
    const tool = this.#tools.get(name)
    if (!tool) return { text: `There is no longer a tool named ${name}.`, failed: true }
    const params = { name, arguments: parseExact(argumentsText) as Record<string, unknown> }
    // A write that worked must not count as failed because its result breaks the server's own output schema.
    const toolDefinition = { ...tool, outputSchema: undefined }
    try {
      const result = await this.#client.callTool(params, { toolDefinition, timeout: timerDelay(timeout), signal })
      return { text: contentOf(result), failed: result.isError === true }
    } catch (error) {
      if (signal.aborted) throw toFault(signal.reason)
      if (error instanceof ProtocolError) return { text: error.message, failed: true }
      throw faultOf(error, timeout)
    }
  }

  close(): Promise<void> {
    return this.#client.close().catch(() => {})
  }
}

/** The transport has no option for this, but takes 405 to mean that there is no stream. Resuming a reply still works. */
const withoutListening: FetchLike = async (url, init) =>
  init?.method === 'GET' && !new Headers(init.headers).has('last-event-id')
    ? new Response(null, { status: 405 })
    : fetch(url, init)

function faultOf(error: unknown, timeout: number): Fault {
  if (error instanceof SdkHttpError && error.status >= 400 && error.status < 500)
    return new Fault('tool_unavailable', `The tool server turned the call away with HTTP ${error.status}.`)
  const { code } = ((error as Error).cause ?? {}) as { code?: string }
  if (code === 'ECONNREFUSED') return new Fault('tool_unavailable')
  if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout)
    return new Fault('tool_error', `The tool did not answer within ${timeout / 1000} s.`)
  return new Fault('tool_error', 'The tool server stopped, or sent no usable answer.')
}
