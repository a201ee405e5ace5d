import { Fault } from '../../../shared/faults.ts'
import { FairLine } from './fair-line.ts'
import { type Job, Ticket } from './ticket.ts'

/** A background job that chat has starved for this long goes next. */
const BACKGROUND_AGE_MS = 8000
/** How often a job may be passed over to save a model swap. */
const MAX_PASSED_OVER = 3

/** Decides which chat or background job gets a host's GPU, and tells embeddings when they may have it. */
export class HostQueue {
  readonly running = new Set<Ticket>()
  readonly #lines = { chat: new FairLine<Ticket>(), background: new FairLine<Ticket>() }
  readonly #watching = new Set<Ticket>()
  readonly #onBusy: (busy: boolean) => void
  #slots = new Map<string, number>()
  #gpuSlots = 0
  #lastModel?: string
  #pauses = 0
  #backgroundStarved = false
  #ageing?: ReturnType<typeof setTimeout>

  constructor(onBusy: (busy: boolean) => void) {
    this.#onBusy = onBusy
  }

  get waiting(): Ticket[] {
    return [...this.#lines.chat.all(), ...this.#lines.background.all()]
  }

  /** Jobs for each slot. */
  get load(): number {
    return (this.running.size + this.#lines.chat.size + this.#lines.background.size) / (this.#gpuSlots || 1)
  }

  /** The engines share one GPU, so together they run no more jobs than the widest of them would alone. */
  setEngines(engines: { id: string; slots: number }[]): void {
    this.#slots = new Map(engines.map(({ id, slots }) => [id, slots]))
    this.#gpuSlots = Math.max(0, ...this.#slots.values())
    const stranded = this.waiting.filter(({ engine }) => !this.#slots.has(engine))
    for (const ticket of stranded) this.#drop(ticket, new Fault(engines.length ? 'engine_unavailable' : 'host_offline'))
    this.#advance()
  }

  enter(job: Job, giveWay?: () => void): Ticket {
    if (!this.#slots.has(job.engine)) throw new Fault('engine_unavailable')
    const ticket = new Ticket(job)
    ticket.giveWay = giveWay
    this.#lines[job.kind].add(ticket)
    this.#advance()
    return ticket
  }

  /** Gives up the place or the slot. Safe to repeat. */
  leave(ticket: Ticket, fault?: Fault): void {
    if (ticket.state === 'gone') return
    this.#drop(ticket, fault)
    this.#advance()
  }

  watch(ticket: Ticket): void {
    if (ticket.state === 'waiting') this.#watching.add(ticket)
  }

  /** Keeps lesser work off the GPU between the rounds of a tool loop. Returns the way to end the pause. */
  pause(): () => void {
    let paused = true
    this.#pauses++
    this.#advance()
    return () => {
      if (paused) this.#pauses--
      paused = false
      this.#advance()
    }
  }

  /** How many waiting jobs go before this one. */
  ahead(job: Job): number {
    return this.#lines[job.kind].ahead(job) + (job.kind === 'chat' ? 0 : this.#lines.chat.size)
  }

  #drop(ticket: Ticket, fault?: Fault): void {
    if (!this.running.delete(ticket)) this.#lines[ticket.kind].remove(ticket)
    this.#watching.delete(ticket)
    ticket.state = 'gone'
    ticket.fault = fault
    ticket.wake()
  }

  #advance(): void {
    const { chat, background } = this.#lines
    for (let ticket = this.#next(); ticket; ticket = this.#next()) this.#start(ticket)
    for (const ticket of this.#watching) ticket.wake()
    if (background.size) this.#ageing ??= setTimeout(this.#starve, BACKGROUND_AGE_MS)
    else this.#resetAgeing()
    this.#onBusy(this.running.size + chat.size + background.size + this.#pauses > 0)
    // Each job that stops frees a slot at once, and so shortens the line.
    for (const { giveWay } of this.running) if (chat.size) giveWay?.()
  }

  #next(): Ticket | undefined {
    if (this.running.size >= this.#gpuSlots) return undefined
    const { chat, background } = this.#lines
    const backgroundFirst = this.#backgroundStarved || (!chat.size && !this.#pauses)
    return (backgroundFirst ? this.#pick(background) : undefined) ?? this.#pick(chat)
  }

  #pick(line: FairLine<Ticket>): Ticket | undefined {
    if (!line.size) return undefined
    const free = new Map(this.#slots)
    for (const { engine } of this.running) free.set(engine, (free.get(engine) ?? 0) - 1)
    const heads = line.heads(({ engine }) => (free.get(engine) ?? 0) > 0)
    const [first] = heads
    if (!first || first.model === this.#lastModel || first.passedOver >= MAX_PASSED_OVER) return first
    const warm = heads.find(({ model }) => model === this.#lastModel)
    if (warm) first.passedOver++
    return warm ?? first
  }

  #start(ticket: Ticket): void {
    const line = this.#lines[ticket.kind]
    line.served(ticket.person)
    line.remove(ticket)
    // A job that has waited its longest is left to finish.
    if (ticket.kind === 'background' && this.#backgroundStarved) ticket.giveWay = undefined
    if (ticket.kind === 'background') this.#resetAgeing()
    this.#watching.delete(ticket)
    this.running.add(ticket)
    this.#lastModel = ticket.model
    ticket.state = 'running'
    ticket.wake()
  }

  readonly #starve = () => {
    this.#backgroundStarved = true
    this.#advance()
  }

  #resetAgeing(): void {
    clearTimeout(this.#ageing)
    this.#ageing = undefined
    this.#backgroundStarved = false
  }
}
