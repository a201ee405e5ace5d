import { onAbort } from '../../../shared/abort.ts'
import type { Embeddings, EmbedRequest } from '../../../shared/embeddings.ts'
import { Fault, toFault } from '../../../shared/faults.ts'
import { SliceSize, weightOf } from '../../../shared/slice-size.ts'
import type { ToDaemon } from '../../../shared/tunnel/protocol.ts'
import type { EmbedJob } from './embed-job.ts'
import { FairLine } from './fair-line.ts'

/** One slice runs while the daemon holds the next ones, so that the round trip leaves no gap. */
const SLICES_AHEAD = 3
const MAX_SLICE_INPUTS = 256
/** Under constant chat, a slice still gets through this often. */
const AGE_MS = 3000
/** After so long with no other work, slices are longer where they can be stopped. Each costs the engine time. */
const QUIET_MS = 5000
const LONG_SLICE = 8
const GAVE_WAY = new Fault('cancelled')
/** Numbers in one reply. More would not fit a Durable Object's memory as JSON. */
const MAX_VALUES = 2048 * 1536

export interface SliceRunner {
  embed(request: EmbedRequest, signal: AbortSignal): Promise<Embeddings & { ms: number }>
  control(message: ToDaemon): void
  canStop?(model: string): boolean
  /** Is told whether there are jobs. */
  onBusy?(busy: boolean): void
}

interface Slice {
  parts: { job: EmbedJob; index: number; text: string }[]
  weight: number
  isLong?: boolean
  stop: AbortController
}

/** Cuts a host's embedding requests into short slices, merges tiny ones, and holds them back for chat. */
export class Slicer {
  readonly #runner: SliceRunner
  readonly #line = new FairLine<EmbedJob>()
  readonly #jobs = new Map<EmbedJob, (fault?: Fault) => void>()
  readonly #slices = new Set<Slice>()
  readonly #sizes = new Map<string, SliceSize>()
  #busy = false
  #isIndexing = false
  #quietSince = 0
  /** What the daemon was last told. */
  #gateOpen?: boolean
  #ageing?: ReturnType<typeof setInterval>

  constructor(runner: SliceRunner) {
    this.#runner = runner
  }

  get jobs(): EmbedJob[] {
    return [...this.#jobs.keys()]
  }

  setBusy(busy: boolean): void {
    if (busy || this.#busy) this.#endQuiet()
    this.#busy = busy
    this.#setGate()
  }

  /** The daemon's libraries have slices of their own, which wait at the same gate. */
  setIndexing(isIndexing: boolean): void {
    this.#isIndexing = isIndexing
    this.#setGate()
  }

  /** Resolves when the job has all its vectors. */
  async run(job: EmbedJob, signal: AbortSignal): Promise<void> {
    this.#line.add(job)
    if (this.#hasOthersThan(job)) this.#endQuiet()
    const { promise, resolve, reject } = Promise.withResolvers<void>()
    job.restart()
    this.#jobs.set(job, (fault) => (fault ? reject(fault) : resolve()))
    this.#runner.onBusy?.(true)
    const stopListening = onAbort(signal, () => this.#settle(job, toFault(signal.reason)))
    this.#fill()
    return promise.finally(stopListening)
  }

  /** The host is gone. A daemon that comes back must be told of the gate anew. */
  reset(fault: Fault): void {
    for (const job of this.jobs) this.#settle(job, fault)
    this.#gateOpen = undefined
  }

  #hasOthersThan({ person }: EmbedJob): boolean {
    return this.#jobs.keys().some((each) => each.person !== person)
  }

  #endQuiet(): void {
    this.#quietSince = Date.now()
    for (const { parts, isLong, stop } of this.#slices) {
      if (!isLong || stop.signal.aborted) continue
      stop.abort(GAVE_WAY)
      for (const { job, index } of parts.toReversed()) if (this.#jobs.has(job)) job.todo.push(index)
    }
  }

  #settle(job: EmbedJob, fault?: Fault): void {
    this.#jobs.get(job)?.(fault)
    this.#jobs.delete(job)
    this.#line.remove(job)
    this.#runner.onBusy?.(this.#jobs.size > 0)
    if (!fault) return
    for (const { parts, stop } of this.#slices) if (!parts.some((part) => this.#jobs.has(part.job))) stop.abort(fault)
  }

  #fill(): void {
    while (this.#slices.size < SLICES_AHEAD) {
      const [lead] = this.#line.heads(({ todo }) => todo.length > 0)
      if (!lead) break
      const size = this.#sizes.get(lead.request.model) ?? new SliceSize()
      this.#sizes.set(lead.request.model, size)
      const isQuiet = !this.#busy && Date.now() - this.#quietSince > QUIET_MS
      const isLong = isQuiet && this.#runner.canStop?.(lead.request.model) && !this.#hasOthersThan(lead)
      const slice = { ...this.#cut(lead, size.weight * (isLong ? LONG_SLICE : 1)), isLong }
      this.#slices.add(slice)
      this.#setGate()
      void this.#send(slice, lead.request, size)
    }
    this.#setGate()
  }

  #cut(lead: EmbedJob, maxWeight: number): Slice {
    const slice: Slice = { parts: [], weight: 0, stop: new AbortController() }
    const { model, dimensions, truncate } = lead.request
    const mayJoin = ({ todo, suspect, request }: EmbedJob) =>
      todo.length > 0 &&
      !suspect &&
      !lead.suspect &&
      request.model === model &&
      request.dimensions === dimensions &&
      request.truncate === truncate

    for (let job: EmbedJob | undefined = lead; job; job = this.#line.heads(mayJoin)[0]) {
      for (let index = job.todo.at(-1); index !== undefined; index = job.todo.at(-1)) {
        const text = job.request.inputs[index] ?? ''
        const full = slice.weight + weightOf(text) > maxWeight || slice.parts.length >= MAX_SLICE_INPUTS
        if (full && slice.parts.length) return slice
        job.todo.pop()
        slice.parts.push({ job, index, text })
        slice.weight += weightOf(text)
        this.#line.served(job.person)
      }
    }
    return slice
  }

  async #send(slice: Slice, { model, dimensions, truncate }: EmbedRequest, size: SliceSize): Promise<void> {
    try {
      const inputs = slice.parts.map(({ text }) => text)
      const result = await this.#runner.embed({ model, dimensions, truncate, inputs }, slice.stop.signal)
      size.record(slice.weight, result.ms)
      // An aborted slice's jobs may already be running again elsewhere.
      if (!slice.stop.signal.aborted) this.#deliver(slice, result)
    } catch (error) {
      if (!slice.stop.signal.aborted) this.#blame(slice, toFault(error))
    }
    this.#slices.delete(slice)
    this.#fill()
  }

  #deliver({ parts, weight }: Slice, { vectors, tokens }: Embeddings): void {
    for (const [at, vector] of vectors.entries()) {
      const part = parts[at]
      if (!part || !this.#jobs.has(part.job) || part.job.vectors[part.index]) continue
      const { job, index, text } = part
      job.vectors[index] = vector
      job.tokens += (tokens * weightOf(text)) / weight
      const most = Math.floor(MAX_VALUES / vector.length)
      if (job.vectors.length > most) this.#settle(job, new Fault('too_large', `Send at most ${most} inputs at once.`))
      else if (--job.missing === 0) this.#settle(job)
    }
  }

  /** One bad input fails a whole slice, so requests that shared it try again, each alone. */
  #blame({ parts }: Slice, fault: Fault): void {
    const shared = parts.some(({ job }) => job !== parts[0]?.job)
    for (const { job, index } of parts.toReversed()) {
      if (!this.#jobs.has(job)) continue
      job.suspect ||= shared
      if (shared) job.todo.push(index)
      else this.#settle(job, fault)
    }
  }

  #setGate(): void {
    const holding = this.#busy && (this.#slices.size > 0 || this.#isIndexing)
    if (holding) this.#ageing ??= setInterval(() => this.#runner.control({ type: 'pass' }), AGE_MS)
    else if (this.#ageing) {
      clearInterval(this.#ageing)
      this.#ageing = undefined
    }
    // A gate that was shut is always opened again, since a library may start at any time.
    const matters = this.#slices.size > 0 || this.#isIndexing || this.#gateOpen === false
    if (!matters || this.#gateOpen === !holding) return
    this.#gateOpen = !holding
    this.#runner.control({ type: 'gate', open: this.#gateOpen })
  }
}
