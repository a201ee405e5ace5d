import { existsSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import type { DaemonServerConfig } from '../../shared/config/tools.ts'
import { ToolServer } from '../../shared/mcp/server.ts'
import type { Endpoint } from '../../shared/mcp/session.ts'
import type { ToolRequest, ToolResult } from '../../shared/tunnel/protocol.ts'
import { expandHome, fromEnvironment } from '../environment.ts'
import { folderState } from './folder-state.ts'
import { Roots } from './roots.ts'

const STDERR_TAIL_CHARS = 600
/** Paths, and no secrets. Behind a proxy that inspects TLS, `npx` and `uvx` can download nothing without them. */
const TRUSTED_CERTIFICATES = fromEnvironment(['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE'])

/** A server from the daemon's own config, held to its roots. */
export class HomeServer {
  readonly server: ToolServer
  readonly #config: DaemonServerConfig
  readonly #cwd: string
  readonly #roots?: Roots
  #stderrTail = ''

  constructor(name: string, config: DaemonServerConfig, onChange?: () => void) {
    const { cloud, timeout, cwd, roots } = config
    this.#config = config
    this.#cwd = expandHome(cwd ?? roots?.[0] ?? process.cwd())
    this.#roots = roots && new Roots(roots, this.#cwd)
    this.server = new ToolServer({
      name,
      cloud,
      timeout,
      onChange,
      endpoint: () => this.#endpoint(),
      explain: ({ message }) => `${message} ${this.#stderrTail}`.trim(),
    })
  }

  async call(request: ToolRequest, signal: AbortSignal): Promise<ToolResult> {
    const roots = this.#roots
    const stray = await roots?.findStray(JSON.parse(request.arguments))
    if (stray !== undefined)
      return {
        text: `${stray.slice(0, 200)} is outside the allowed folders: ${roots?.folders.join(', ')}`,
        failed: true,
      }

    const watched = request.watch && (await roots?.hold(request.watch)) ? expandHome(request.watch) : undefined
    const before = watched && (await folderState(watched))
    const result = await this.server.call(request, signal)
    const after = watched && (await folderState(watched))
    return before === undefined || after === undefined ? result : { ...result, changed: before !== after }
  }

  close(): Promise<void> {
    return this.server.close()
  }

  async #endpoint(): Promise<Endpoint> {
    const { url, headers, command = '', args, env } = this.#config
    const roots = this.#roots?.folders.map((folder) => pathToFileURL(folder).href)
    if (url) return { url, headers, roots }
    this.#stderrTail = ''
    // Node would blame the command.
    if (!existsSync(this.#cwd)) throw new Error(`the folder ${this.#cwd} does not exist`)
    const { StdioClientTransport } = await import('@modelcontextprotocol/client/stdio')
    // The transport passes on only PATH, HOME and the like, so the daemon's own secrets stay here.
    const stdio = new StdioClientTransport({
      command: expandHome(command),
      args: args.map(expandHome),
      env: { ...TRUSTED_CERTIFICATES, ...env },
      cwd: this.#cwd,
      stderr: 'pipe',
    })
    stdio.stderr?.on('data', (chunk) => {
      this.#stderrTail = `${this.#stderrTail}${chunk}`.slice(-STDERR_TAIL_CHARS)
    })
    return { stdio, roots }
  }
}
