import { childOf, onAbort } from '../../../shared/abort.ts'
import type { Chat } from '../../../shared/chat.ts'
import type { Budget } from '../../../shared/config/schema.ts'
import { type Backend, type ChatEvent, finishOf, isToken, statusBatch } from '../../../shared/events.ts'
import { Fault, type FaultCode, toFault } from '../../../shared/faults.ts'
import { estimatePrompt } from '../../../shared/tokens.ts'
import type { Home } from '../../policies/failover/failover.ts'
import { guard } from '../../policies/guard/index.ts'
import type { Job } from '../../policies/queue/ticket.ts'
import { StallWatch } from '../stall.ts'
import { timedChat } from './engine.ts'
import type { HomeModel } from './host.ts'
import { conversationKey, isTroubled, offlineFault, rank, uncachedTokens } from './placement.ts'

/** Faults that speak against a host rather than against the request. */
const HOST_FAULTS = new Set<FaultCode>([
  'engine_error',
  'engine_unavailable',
  'incomplete',
  'stalled',
  'protocol_error',
])
/** How long a call may be that an engine writes in silence: before the first token, and in mid-answer. */
const FIRST_CALL_TOKENS = 400
const LATER_CALL_TOKENS = 4000
/** A forecast must exceed the budget by this factor before home is passed by. */
const CLEAR_MISS = 1.5
const THINKING_TOKENS = 600
/** How long a host may take to show that it is awake, when another could have the job. */
const WAKE_CHECK_MS = 1000
/** How long lesser work stays off the GPU while a client runs the calls that it was given. */
const CLIENT_TOOL_MS = 2000

export interface VisitOptions {
  person: string
  kind: Job['kind']
  budget: Budget
  guard: boolean
  interactive: boolean
  places(): HomeModel[]
}

/** One request's dealings with the machines at home, through all its rounds. */
export class HomeVisit implements Home {
  /** Where the latest round went. */
  place?: HomeModel
  queueMs: number | null = null
  readonly #options: VisitOptions
  /** When the engine got the latest round. Unset while that waits. */
  #startedAt?: number
  #resume?: () => void

  constructor(options: VisitOptions) {
    this.#options = options
  }

  /** Tries the best host, and the others if it fails before its first token. */
  async *answer(chat: Chat, signal: AbortSignal): AsyncGenerator<ChatEvent[]> {
    const conversation = conversationKey(this.#options.person, chat)
    let places = this.#options.places()
    let fault: Fault | undefined
    for (;;) {
      const [place, spare] = rank(places, conversation)
      if (!place) throw fault ?? offlineFault(chat.model, places)
      const attempt = { produced: false, conversation, hasSpare: spare !== undefined }
      try {
        return yield* this.#attempt(place, chat, signal, attempt)
      } catch (error) {
        fault = toFault(error)
        if (HOST_FAULTS.has(fault.code)) place.record.failed()
        if (attempt.produced || !fault.mayFailOver || signal.aborted) throw fault
        places = places.filter((other) => other !== place)
      }
    }
  }

  knownMiss(chat: Chat): string | undefined {
    const { person, budget, places } = this.#options
    const conversation = conversationKey(person, chat)
    const missAt = (place: HomeModel) => {
      if (isTroubled(place)) return place.record.failing ? 'failing' : 'host_offline'
      const queueMs = place.host.queue.roundsBefore(this.#job(place)) * (place.record.learnt.jobMs ?? 0)
      const prefillMs = place.record.prefillMs(uncachedTokens(place, conversation, estimatePrompt(chat)))
      if (queueMs + prefillMs <= budget.firstToken * CLEAR_MISS) return undefined
      return queueMs > prefillMs ? 'queue' : 'prefill'
    }
    const misses = rank(places(), conversation).map(missAt)
    return misses.includes(undefined) ? undefined : misses[0]
  }

  graceMs(chat: Chat): number {
    const { place } = this
    const working = place?.host.online && !place.host.link.asleep && this.#startedAt !== undefined
    return working ? silenceMs(place, chat, FIRST_CALL_TOKENS) : 0
  }

  lostRace(): void {
    const { place } = this
    if (!place?.host.online) return
    place.host.link.ping()
    const workedMs = performance.now() - (this.#startedAt ?? Infinity)
    if (!place.profile.loaded) void place.host.warm(place)
    else if (workedMs >= this.#options.budget.firstToken * 0.9) place.record.failed()
  }

  /** Lets lesser work have the GPU again: at once, or after the time that a client needs to come back with results. */
  release(clientHasCalls = false): void {
    if (this.#resume && clientHasCalls) setTimeout(this.#resume, CLIENT_TOOL_MS)
    else this.#resume?.()
    this.#resume = undefined
  }

  #job({ engine, profile }: HomeModel): Job {
    return { person: this.#options.person, kind: this.#options.kind, model: profile.name, engine: engine.id }
  }

  /** Holds one slot through all of the guard's tries, so that a retry neither queues again nor loses its cache. */
  async *#attempt(
    place: HomeModel,
    chat: Chat,
    parent: AbortSignal,
    attempt: { produced: boolean; conversation: string; hasSpare: boolean },
  ): AsyncGenerator<ChatEvent[]> {
    const { queue } = place.host
    const { budget, interactive } = this.#options
    const arrival = performance.now()
    const ticket = queue.enter(this.#job(place))
    this.release()
    this.place = place
    this.#startedAt = undefined
    const { controller, detach } = childOf(parent)
    const { signal } = controller
    onAbort(signal, () => queue.leave(ticket, toFault(signal.reason)))
    const wakeCheck = attempt.hasSpare ? abortIfAsleep(place, controller, budget) : undefined
    const stall = new StallWatch(budget.stall + silenceMs(place, chat, LATER_CALL_TOKENS), controller)
    try {
      if (interactive) queue.watch(ticket)
      for (let shown = 0; ticket.state === 'waiting'; await ticket.changed()) {
        const position = queue.ahead(ticket) + 1
        if (interactive && position !== shown) yield statusBatch({ state: 'queued', place: position })
        shown = position
      }
      if (ticket.fault) throw ticket.fault
      const startedAt = performance.now()
      this.#startedAt = startedAt
      this.queueMs = (this.queueMs ?? 0) + startedAt - arrival
      if (interactive) yield statusBatch({ state: place.profile.loaded ? 'working' : 'loading' })

      for await (const batch of this.#backend(place, attempt.conversation, arrival)(chat, signal)) {
        stall.heard()
        attempt.produced ||= batch.some(isToken)
        const finish = finishOf(batch)
        if (finish?.reason === 'tool_calls' && ticket.kind === 'chat') this.#resume = queue.pause()
        if (finish) queue.leave(ticket)
        yield batch
        if (attempt.produced && !finish) stall.listen()
      }
    } finally {
      clearTimeout(wakeCheck)
      stall.end()
      detach()
      queue.leave(ticket)
    }
  }

  #backend(place: HomeModel, conversation: string, arrival: number): Backend {
    const engine: Backend = (chat, signal) => timedChat(place, conversation, chat, signal)
    if (!this.#options.guard) return engine
    return guard(engine, {
      abilities: place.profile,
      learn: (found) => place.host.learn(place, found),
      mayThink: () => performance.now() - arrival + place.record.writingMs(THINKING_TOKENS) < this.#options.budget.turn,
    })
  }
}

/** How long the engine may write a call without a sign of life. */
function silenceMs(
  { profile, record }: HomeModel,
  { tools, toolChoice, maxTokens = Infinity }: Chat,
  tokens: number,
): number {
  const mayCall = profile.wholeCalls && profile.tools && tools?.length && toolChoice !== 'none'
  return mayCall ? record.writingMs(Math.min(tokens, maxTokens)) : 0
}

function abortIfAsleep({ host }: HomeModel, stop: AbortController, budget: Budget) {
  const heard = host.link.ping()
  return setTimeout(
    () => heard() || stop.abort(new Fault('host_offline')),
    Math.min(WAKE_CHECK_MS, budget.firstToken / 2),
  )
}
