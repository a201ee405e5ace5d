// The daemon's side of one reading process: its start, its caps and its end.
import { type ChildProcess, spawn } from 'node:child_process'
import type { Socket } from 'node:net'
import { constants, setPriority } from 'node:os'
import type { DocumentText } from '../../shared/documents.ts'
import { Fault } from '../../shared/faults.ts'
import { fromEnvironment } from '../environment.ts'
import { childPath } from './paths.ts'
import { OUT_OF_MEMORY, type Reply, type Request } from './protocol.ts'
import { unreadable } from './refusals.ts'

export interface Limits {
  /** For one file. */
  timeMs: number
  /** Of the whole process, as the system counts it. */
  memoryBytes: number
  /** How long the process waits for another file. */
  idleMs: number
}

const failed = (cause?: unknown) =>
  new Fault('internal', "The document reader couldn't run on the home machine.", { cause })

function start({ memoryBytes }: Limits) {
  // A heap limit below the cap makes V8 collect its garbage before the watchdog would count it.
  const flags = [`--max-old-space-size=${Math.round((0.75 * memoryBytes) / 2 ** 20)}`]
  flags.push('--disallow-code-generation-from-strings')
  try {
    return spawn(process.execPath, [...flags, childPath(), String(memoryBytes), String(process.pid)], {
      env: fromEnvironment(['SystemRoot', 'LD_LIBRARY_PATH']),
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      serialization: 'advanced',
      windowsHide: true,
    })
  } catch (error) {
    throw failed(error)
  }
}

export class ReaderProcess {
  isRunning = true
  readonly #limits: Limits
  readonly #child: ChildProcess
  #pending?: PromiseWithResolvers<DocumentText>
  #timer?: NodeJS.Timeout
  #isReady = false
  #stderr = ''

  constructor(limits: Limits) {
    this.#limits = limits
    const child = start(limits)
    this.#child = child
    child.on('message', (reply: Reply) => this.#receive(reply))
    child.on('error', (error) => this.end(failed(error)))
    child.on('close', () => this.#endAs(this.#stderr.includes(OUT_OF_MEMORY) ? 'memory' : undefined))
    child.stderr?.on('data', (chunk) => {
      this.#stderr = (this.#stderr + chunk).slice(-16_000)
    })
    // Only the timer of a read under way keeps the daemon from exiting.
    for (const handle of [child, child.channel, child.stderr as Socket | null]) handle?.unref()
    try {
      // The lowest priority would starve beside an engine that runs on the CPU, and files would time out.
      if (child.pid) setPriority(child.pid, constants.priority.PRIORITY_BELOW_NORMAL)
    } catch {
      // The daemon's own priority is already lower, and the process has inherited it.
    }
  }

  read({ name, bytes }: Request): Promise<DocumentText> {
    this.#pending = Promise.withResolvers()
    clearTimeout(this.#timer)
    this.#timer = setTimeout(() => this.#endAs('time'), this.#limits.timeMs)
    // If sending fails the process has ended, and its `close` event tells why.
    if (this.#child.connected) this.#child.send({ name, bytes }, () => {})
    return this.#pending.promise
  }

  end(fault = new Fault('cancelled')) {
    this.isRunning = false
    clearTimeout(this.#timer)
    if (this.#child.pid) this.#child.kill('SIGKILL')
    this.#pending?.reject(fault)
    this.#pending = undefined
  }

  /** The file is blamed only for passing a cap, and only if the process got as far as reading it. */
  #endAs(cap?: 'time' | 'memory') {
    this.end(cap && this.#isReady ? unreadable(cap) : failed(this.#stderr))
  }

  #receive(reply: Reply) {
    if (!this.isRunning) return
    if (reply === 'ready') {
      this.#isReady = true
      return
    }
    if ('text' in reply) this.#pending?.resolve(reply.text)
    else this.#pending?.reject(new Fault(reply.code, reply.message, { problem: reply.problem }))
    this.#pending = undefined
    clearTimeout(this.#timer)
    // What a large file has left behind must not count against the next one.
    if (reply.memoryBytes > this.#limits.memoryBytes / 3) this.end()
    else this.#timer = setTimeout(() => this.end(), this.#limits.idleMs).unref()
  }
}
