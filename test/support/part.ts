import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { waitFor } from './wait.ts'

export const ROOT = fileURLToPath(new URL('../..', import.meta.url))
export const BIN = `${ROOT}bin/hearthgate.js`

export type Env = Record<string, string | undefined>

export interface Launch {
  /** The program and its arguments. */
  command: string[]
  cwd?: string
  env?: Env
}

const LOG_LIMIT = 1_000_000
const running = new Set<Part>()
process.on('exit', () => {
  for (const part of running) part.signal('SIGKILL')
})

/** The developer's own keys and gateway must not reach a test. */
export function cleanEnv(env: Env = {}): Env {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(HEARTHGATE|CLOUDFLARE|CF|OPENAI)_/.test(name))
  return { ...Object.fromEntries(inherited), NO_COLOR: '1', ...env }
}

/** One long-running process of the product. It leads a process group, so signals reach its children too. */
export class Part {
  /** Standard output and error, across restarts. */
  log = ''
  /** The exit code, or null after a signal. */
  exited: Promise<number | null> = Promise.resolve(null)
  readonly #launch: () => Launch | Promise<Launch>
  readonly #ready: () => unknown
  #child?: ChildProcess

  constructor(launch: () => Launch | Promise<Launch>, ready: () => unknown = () => true) {
    this.#launch = launch
    this.#ready = ready
  }

  get pid(): number {
    return this.#child?.pid
  }

  get alive(): boolean {
    return this.#child?.exitCode === null && this.#child.signalCode === null
  }

  /** Resolves when it is ready, or without waiting for that. */
  async start({ wait = true } = {}): Promise<void> {
    const { command, cwd, env } = await this.#launch()
    const child = spawn(command[0], command.slice(1), { cwd, env: cleanEnv(env), detached: true })
    this.#child = child
    running.add(this)
    this.exited = once(child, 'exit').then(([code]) => code)
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding('utf8').on('data', (piece) => {
        this.log = (this.log + piece).slice(-LOG_LIMIT)
      })
    if (!wait) return
    const failure = (cause?: unknown) => new Error(`${command[1]} did not start:\n${this.log.slice(-3000)}`, { cause })
    await waitFor('a start', () => !this.alive || this.#ready(), 80_000).catch((cause) => {
      throw failure(cause)
    })
    if (!this.alive) throw failure()
  }

  signal(name: NodeJS.Signals): void {
    if (!running.has(this)) return
    try {
      process.kill(-this.pid, name)
    } catch (error) {
      // The group is empty; macOS says EPERM while its last member is a zombie.
      if (error.code !== 'ESRCH' && error.code !== 'EPERM') throw error
    }
  }

  /** As `kill -9`, or with SIGTERM for an orderly stop. Resolves with the exit code. */
  async kill(name: NodeJS.Signals = 'SIGKILL'): Promise<number | null> {
    if (name !== 'SIGKILL') this.#child?.kill(name)
    else this.signal(name)
    const code = await this.exited
    this.signal('SIGKILL')
    running.delete(this)
    return code
  }

  freeze(): void {
    this.signal('SIGSTOP')
  }

  thaw(): void {
    this.signal('SIGCONT')
  }

  async restart(name?: NodeJS.Signals): Promise<void> {
    await this.kill(name)
    await this.start()
  }
}

/** Runs a command to its end. */
export async function run({ command, cwd, env, input = '' }: Launch & { input?: string }) {
  const child = spawn(command[0], command.slice(1), { cwd, env: cleanEnv(env), timeout: 300_000 })
  child.stdin.on('error', () => {}).end(input)
  const [[code], stdout, stderr] = await Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)])
  return { code: code as number | null, stdout, stderr }
}
