import type { Chat } from '../../../shared/chat.ts'
import type { Budget } from '../../../shared/config/schema.ts'
import { append, type ChatEvent, finishOf, isToken } from '../../../shared/events.ts'
import { Fault, toFault } from '../../../shared/faults.ts'
import { timerDelay } from '../../../shared/timers.ts'
import { type Candidate, LOST_RACE } from '../../upstreams/candidate.ts'
import { Attempt } from './attempt.ts'
import { continuing } from './continuation.ts'

export interface FailoverPlan {
  readonly budget: Budget
  /** Whether the caller sees events as they come. If not, it gets one model's whole answer. */
  readonly stream: boolean
}

/** How far an answer has come. It only moves down this list. */
type Phase =
  /** Nobody has produced a token. The budget `firstToken` runs. */
  | 'waiting'
  /** There are tokens, such as reasoning, but the caller has no answer text. The budget `turn` runs. */
  | 'working'
  /** The caller has text. No budget runs, and whoever takes over after a fault continues that text. */
  | 'writing'
  /** The caller has a tool call, which can't be carried into another model's answer. Nobody takes over. */
  | 'calling'
  | 'finished'

/** The reason of a request that is not offered to home at all. */
export const PINNED = 'pinned'
/** A candidate's right to silence can end early, when its host turns out to be asleep. */
const FORECAST_EVERY_MS = 500
const CALLER_LEFT = new Fault('cancelled')

export const nowWriting = ({ route, model }: Candidate): ChatEvent => ({
  type: 'status',
  status: { state: 'answering', route, model },
})

/** One generation with several candidates. At most two run at a time: home, and one provider. */
export class Race {
  readonly #plan: FailoverPlan
  readonly #chat: Chat
  readonly #signal: AbortSignal
  readonly #startedAt = performance.now()
  /** Those that are expected to miss the budget come last. */
  readonly #candidates: Candidate[]
  readonly #faults = new Map<Candidate, Fault>()
  #running: Attempt[] = []
  #phase: Phase = 'waiting'
  /** What home last gave as a reason to ask the cloud. */
  #reason = PINNED
  /** Whose events the caller is getting. */
  #writer?: Attempt
  #textSent = ''
  #wake?: () => void
  #timer?: ReturnType<typeof setTimeout>

  constructor(plan: FailoverPlan, candidates: Candidate[], chat: Chat, signal: AbortSignal) {
    this.#plan = plan
    this.#chat = chat
    this.#signal = signal
    const isOverdue = (chat.spentMs ?? 0) > plan.budget.turn
    const unlikely = candidates.filter((candidate) => {
      const isHome = candidate.route === 'local'
      const miss = isHome && isOverdue ? 'turn' : candidate.forecast(chat).miss
      if (isHome && miss) this.#reason = miss
      return miss
    })
    this.#candidates = [...candidates.filter((each) => !unlikely.includes(each)), ...unlikely]
  }

  async *run(): AsyncGenerator<ChatEvent[]> {
    try {
      this.#startNext()
      this.#watchBudget()
      while (this.#phase !== 'finished') {
        const attempt = this.#running.find(({ result }) => result)
        const result = attempt?.result
        if (!result) await new Promise<void>((wake) => (this.#wake = wake))
        else if (result instanceof Fault) this.#takeFault(attempt, result)
        else {
          const events = this.#takeBatch(attempt, result)
          if (events.length) yield events
          if (this.#running.includes(attempt)) attempt.readNext()
        }
      }
    } finally {
      clearTimeout(this.#timer)
      for (const attempt of this.#running) attempt.close(CALLER_LEFT)
    }
  }

  /** The first candidate that has not failed, and whose side has nobody running. */
  get #next(): Candidate | undefined {
    const isFree = ({ route }: Candidate) => !this.#running.some(({ candidate }) => candidate.route === route)
    return this.#candidates.find((candidate) => !this.#faults.has(candidate) && isFree(candidate))
  }

  #startNext(): void {
    const candidate = this.#next
    if (!candidate) return
    const fresh = candidate.backend(this.#reason)
    const backend = this.#textSent ? continuing(fresh, this.#textSent) : fresh
    this.#running.push(new Attempt(candidate, backend, this.#chat, this.#signal, () => this.#wake?.()))
  }

  #remove(attempt: Attempt, cancelReason?: Fault): void {
    this.#running = this.#running.filter((other) => other !== attempt)
    attempt.close(cancelReason)
  }

  /** Brings the other side in when a budget has run out, and sets a timer to look again. */
  readonly #watchBudget = () => {
    if (this.#phase !== 'waiting' && this.#phase !== 'working') return
    const { firstToken, turn } = this.#plan.budget
    const elapsed = performance.now() - this.#startedAt
    const turnLeft = Math.max(turn, firstToken) - elapsed
    const left = this.#phase === 'working' ? turnLeft : Math.min(this.#untilFirstTokenIsDue(elapsed), turnLeft)
    if (left <= 0) this.#takeLateness()
    const delay = left > 0 ? left : turnLeft
    if (delay > 0 && delay < Infinity) this.#timer = setTimeout(this.#watchBudget, timerDelay(delay))
  }

  #untilFirstTokenIsDue(elapsed: number): number {
    const left = this.#plan.budget.firstToken - elapsed
    if (left > 0) return left
    const silentMs = Math.max(0, ...this.#running.map(({ candidate }) => candidate.forecast(this.#chat).silentMs))
    return Math.min(left + silentMs, FORECAST_EVERY_MS)
  }

  #takeLateness(): void {
    const [late, rival] = this.#running
    if (!late || rival) return
    const isHome = late.candidate.route === 'local'
    if (isHome) this.#reason = this.#phase === 'waiting' ? 'first_token' : 'turn'
    // A provider that has begun is left to finish.
    if (isHome || this.#phase === 'waiting') this.#startNext()
  }

  #takeFault(attempt: Attempt, fault: Fault): void {
    const isHome = attempt.candidate.route === 'local'
    this.#remove(attempt)
    this.#faults.set(attempt.candidate, fault)
    if (this.#signal.aborted) throw toFault(this.#signal.reason)
    if (this.#phase === 'calling' || (isHome && !fault.mayFailOver)) throw fault
    if (isHome) this.#reason = fault.code
    // Another provider takes a failed one's place, even while home is running.
    if (!this.#running.length || !isHome) this.#startNext()
    if (!this.#running.length) throw this.#faultOfAll(fault)
  }

  #faultOfAll(last: Fault): Fault {
    const faults = [...this.#faults]
    const home = faults.find(([{ route }]) => route === 'local')?.[1]
    const cloud = faults.findLast(([{ route }]) => route === 'cloud')?.[1]
    if (!home || !cloud) return last
    const outcome = this.#writer?.candidate.route === 'cloud' ? 'could not finish' : 'could not take over'
    return new Fault(
      home.code,
      `${home.message.replace(/\.?$/, '.')} The cloud ${outcome}: ${cloud.message}`,
      home.details,
    )
  }

  /** Returns what the caller may have now. */
  #takeBatch(attempt: Attempt, batch: ChatEvent[]): ChatEvent[] {
    const rival = this.#running.find((other) => other !== attempt)
    if (rival && this.#wins(batch)) this.#remove(rival, LOST_RACE)
    if (this.#phase === 'waiting' && batch.some(isToken)) this.#phase = 'working'
    for (const event of batch) if (isToken(event) && event.type !== 'progress') append(attempt.held, event)
    const statuses = batch.filter((event) => !isToken(event))
    const isChosen = this.#running.length === 1 || attempt === this.#writer
    const mayShow = this.#plan.stream ? isChosen : finishOf(batch)
    return mayShow && attempt.held.length ? [...statuses, ...this.#release(attempt)] : statuses
  }

  /** The first token wins. Once somebody has begun, though, only something that the caller can use does. */
  #wins(batch: ChatEvent[]): boolean {
    if (this.#phase === 'waiting') return batch.some(isToken)
    const usable = this.#plan.stream && batch.some(({ type }) => type === 'text' || type === 'call')
    return usable || finishOf(batch) !== undefined
  }

  #release(attempt: Attempt): ChatEvent[] {
    const events = attempt.held.splice(0)
    for (const event of events) {
      if (event.type === 'text') this.#textSent += event.text
      if (event.type === 'text' && this.#phase === 'working') this.#phase = 'writing'
      if (event.type === 'call') this.#phase = 'calling'
      if (event.type === 'finish') this.#phase = 'finished'
    }
    if (this.#phase === 'finished') this.#remove(attempt)
    if (this.#writer !== attempt) events.unshift(nowWriting(attempt.candidate))
    this.#writer = attempt
    return events
  }
}
