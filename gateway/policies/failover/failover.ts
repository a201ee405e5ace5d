import type { Chat } from '../../../shared/chat.ts'
import type { Budget } from '../../../shared/config/schema.ts'
import { append, type Backend, type ChatEvent, finishOf, isToken, type Route } from '../../../shared/events.ts'
import { Fault, toFault } from '../../../shared/faults.ts'
import { Entrant } from './attempt.ts'
import { continuing } from './continuation.ts'

/** What failover needs of home. */
export interface Home {
  answer(chat: Chat, signal: AbortSignal): AsyncIterable<ChatEvent[]>
  /** Why home is sure to miss the budget, if it is. */
  knownMiss(chat: Chat): string | undefined
  /** Extra time for an engine that may be writing a call in silence. */
  graceMs(chat: Chat): number
  /** The cloud produced before home's first token. */
  lostRace(): void
}

export interface Contest {
  home: Home
  cloud: Backend
  budget: Budget
  /** Whether the caller sees events as they come. If not, it gets one model's whole answer. */
  stream: boolean
  /** A reason to begin in the cloud, with home as the fallback. */
  cloudFirst?: string
}

/** Grace can end early, when the host turns out to be asleep. */
const GRACE_RECHECK_MS = 500

/** Answers at home, and brings in the cloud when home is late or fails. */
export const failover =
  (contest: Contest): Backend =>
  (chat, signal) =>
    new Race(contest, chat, signal).run()

class Race {
  readonly #contest: Contest
  readonly #chat: Chat
  readonly #signal: AbortSignal
  readonly #arrival = performance.now()
  readonly #faults: Partial<Record<Route, Fault>> = {}
  #entrants: Entrant[] = []
  /** Why the cloud was asked. */
  #reason: string | null = null
  /** Whose events the caller is getting. */
  #speaker?: Entrant
  #hasToken = false
  #said = ''
  #called = false
  #wake?: () => void
  #timer?: ReturnType<typeof setTimeout>

  constructor(contest: Contest, chat: Chat, signal: AbortSignal) {
    this.#contest = contest
    this.#chat = chat
    this.#signal = signal
  }

  async *run(): AsyncGenerator<ChatEvent[]> {
    const reason = this.#contest.cloudFirst ?? this.#contest.home.knownMiss(this.#chat)
    this.#enter(reason ? 'cloud' : 'local', reason)
    this.#watchBudget()
    try {
      for (;;) {
        const entrant = this.#entrants.find(({ news }) => news)
        const news = entrant?.news
        if (!news) await new Promise<void>((wake) => (this.#wake = wake))
        else if (news instanceof Fault) this.#onFault(entrant, news)
        else {
          const events = this.#onBatch(entrant, news)
          const finished = finishOf(news) !== undefined
          if (finished) this.#withdraw(entrant, { cancel: false })
          if (events.length) yield events
          if (finished) return
          entrant.readNext()
        }
      }
    } finally {
      clearTimeout(this.#timer)
      for (const entrant of this.#entrants) entrant.close({ cancel: true })
    }
  }

  #enter(route: Route, reason?: string): void {
    const { home, cloud } = this.#contest
    if (route === 'cloud') this.#reason = reason ?? null
    const fresh: Backend = route === 'cloud' ? cloud : (chat, signal) => home.answer(chat, signal)
    const backend = this.#said ? continuing(fresh, this.#said) : fresh
    this.#entrants.push(new Entrant(route, backend, this.#chat, this.#signal, () => this.#wake?.()))
  }

  #withdraw(entrant: Entrant, how: { cancel: boolean }): void {
    this.#entrants = this.#entrants.filter((other) => other !== entrant)
    entrant.close(how)
  }

  /** Starts the other side when a budget has run out, or else sets a timer to look again. */
  readonly #watchBudget = () => {
    if (this.#said || this.#called || this.#faults.cloud) return
    const { budget, home } = this.#contest
    const elapsed = performance.now() - this.#arrival
    const alone = this.#entrants.length === 1 ? this.#entrants[0]?.route : undefined
    const turnLeft = Math.max(budget.turn, budget.firstToken) - elapsed
    let left = this.#hasToken ? turnLeft : budget.firstToken - elapsed
    if (left <= 0 && !this.#hasToken) left = Math.min(left + home.graceMs(this.#chat), turnLeft, GRACE_RECHECK_MS)
    if (left <= 0 && alone === 'local') this.#enter('cloud', this.#hasToken ? 'turn' : 'first_token')
    if (left <= 0 && alone === 'cloud' && !this.#hasToken && !this.#faults.local) this.#enter('local')
    const next = left > 0 ? Math.min(left, turnLeft) : turnLeft
    if (next > 0 && next < Infinity) this.#timer = setTimeout(this.#watchBudget, next)
  }

  #onFault(entrant: Entrant, fault: Fault): void {
    this.#withdraw(entrant, { cancel: false })
    this.#faults[entrant.route] = fault
    if (this.#signal.aborted) throw toFault(this.#signal.reason)
    // A call that the caller already has can't be carried into another model's answer.
    if (this.#called || (entrant.route === 'local' && !fault.mayFailOver)) throw fault
    if (this.#entrants.length) return
    const { local, cloud } = this.#faults
    if (local && cloud)
      throw new Fault(local.code, `${local.message} The cloud could not take over: ${cloud.message}`, local.details)
    this.#enter(local ? 'cloud' : 'local', fault.code)
  }

  /** Returns what the caller may have now. */
  #onBatch(entrant: Entrant, batch: ChatEvent[]): ChatEvent[] {
    const rival = this.#entrants.find((other) => other !== entrant)
    const won = rival !== undefined && this.#wins(batch)
    if (won) {
      if (entrant.route === 'cloud' && !this.#hasToken) this.#contest.home.lostRace()
      this.#withdraw(rival, { cancel: true })
    }
    this.#hasToken ||= batch.some(isToken)
    for (const event of batch) if (isToken(event) && event.type !== 'progress') append(entrant.held, event)
    const statuses = batch.filter((event) => !isToken(event))
    const mayShow = this.#contest.stream ? !rival || won || entrant === this.#speaker : finishOf(batch)
    return mayShow && entrant.held.length ? [...statuses, ...this.#release(entrant)] : statuses
  }

  /** The first token wins. Once home has begun, though, only something that the caller can use beats it. */
  #wins(batch: ChatEvent[]): boolean {
    if (this.#reason === 'first_token') return batch.some(isToken)
    const usable = this.#contest.stream && batch.some(({ type }) => type === 'text' || type === 'call')
    return usable || finishOf(batch) !== undefined
  }

  #release(entrant: Entrant): ChatEvent[] {
    const { route, held } = entrant
    // Home's answer says so too if the prompt left the house.
    const reason = route === 'cloud' ? this.#reason : this.#reason && 'raced_cloud'
    const events: ChatEvent[] =
      this.#speaker === entrant ? [] : [{ type: 'status', status: { state: 'answering', route, reason } }]
    this.#speaker = entrant
    entrant.held = []
    for (const event of held) {
      if (event.type === 'text') this.#said += event.text
      this.#called ||= event.type === 'call'
      events.push(event.type === 'finish' ? { ...event, report: { ...event.report, route, reason } } : event)
    }
    return events
  }
}

/** Labels the answer of a backend that has no rival. */
export function labelled(backend: Backend, route: Route, reason: string | null): Backend {
  return async function* (chat, signal) {
    let announced = false
    for await (const batch of backend(chat, signal)) {
      const finish = finishOf(batch)
      const events = finish ? batch.with(-1, { ...finish, report: { ...finish.report, route, reason } }) : batch
      if (announced || !batch.some(isToken)) yield events
      else yield [{ type: 'status', status: { state: 'answering', route, reason } }, ...events]
      announced ||= batch.some(isToken)
    }
  }
}
