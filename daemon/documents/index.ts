// Reads documents in a process of their own. Nothing that this file imports may load a parser.
import { type DocumentText, MAX_FILE_BYTES } from '../../shared/documents.ts'
import { Fault } from '../../shared/faults.ts'
import { type Limits, ReaderProcess } from './process.ts'
import { fileTooLarge } from './refusals.ts'

const LIMITS: Limits = { timeMs: 60_000, memoryBytes: 1e9, idleMs: 5000 }

interface Job {
  name: string
  bytes: Uint8Array
  resolve(text: DocumentText): void
  reject(reason: unknown): void
}

/** Reads one file at a time, in order of arrival. */
export class DocumentReader {
  readonly #limits: Limits
  readonly #waiting = new Set<Job>()
  #current?: Job
  #process?: ReaderProcess
  #isClosed = false

  constructor(limits: Partial<Limits> = {}) {
    this.#limits = { ...LIMITS, ...limits }
  }

  async read(name: string, bytes: Uint8Array, signal: AbortSignal): Promise<DocumentText> {
    signal.throwIfAborted()
    if (this.#isClosed) throw closed()
    if (bytes.length > MAX_FILE_BYTES) throw fileTooLarge()
    const { promise, resolve, reject } = Promise.withResolvers<DocumentText>()
    const job = { name, bytes, resolve, reject }
    const abort = () => this.#cancel(job, signal.reason)
    signal.addEventListener('abort', abort)
    this.#waiting.add(job)
    if (!this.#current) void this.#work()
    return promise.finally(() => signal.removeEventListener('abort', abort))
  }

  /** Ends the process for good. Unfinished and later reads fail as `cancelled`. */
  close(): void {
    this.#isClosed = true
    for (const job of this.#waiting) this.#cancel(job, closed())
    this.#current?.reject(closed())
    this.#process?.end()
  }

  #cancel(job: Job, reason: unknown) {
    job.reject(reason)
    this.#waiting.delete(job)
    // A parser can't be interrupted, so its process has to go.
    if (job === this.#current) this.#process?.end()
  }

  async #work() {
    for (const job of this.#waiting) {
      this.#waiting.delete(job)
      this.#current = job
      try {
        if (!this.#process?.isRunning) this.#process = new ReaderProcess(this.#limits)
        job.resolve(await this.#process.read(job))
      } catch (error) {
        job.reject(error)
      }
    }
    this.#current = undefined
  }
}

const closed = () => new Fault('cancelled', 'The document reader has been closed.')
