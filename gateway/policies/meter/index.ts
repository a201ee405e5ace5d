import { childOf } from '../../../shared/abort.ts'
import type { RequestRecord } from '../../../shared/api/records.ts'
import type { Chat } from '../../../shared/chat.ts'
import { type Backend, type ChatEvent, finishOf, statusBatch } from '../../../shared/events.ts'
import { Fault, type FaultCode, toFault } from '../../../shared/faults.ts'
import { estimatePrompt, estimateText } from '../../../shared/tokens.ts'
import type { Departures } from '../../state/departures.ts'
import type { Caller, People } from '../../state/people.ts'
import type { Records } from '../../state/records/index.ts'
import type { UsageCounters } from '../../state/usage/counters.ts'
import { MinuteWindow } from '../../state/usage/window.ts'
import { ActiveRequests } from './active-requests.ts'
import { admit, release } from './limits.ts'

/** Of one person. More are only counted, so that an app that keeps trying can't crowd the others out of the log. */
const REFUSALS_LISTED_A_MINUTE = 60

export interface MeterPlan {
  readonly caller: Caller
  /** Its name in the request log. */
  readonly api: string
  readonly kind: RequestRecord['kind']
  readonly name: string
}

/** An admitted request. */
interface Admission {
  limitHeaders: Record<string, string>
  /** It also aborts when the caller's key is revoked, and when a shutdown can wait no longer. */
  signal: AbortSignal
  /** Charges what the record says was used, and logs it. */
  close(): void
}

/** The parts that a request passes fill it in. */
export const newRecord = ({ caller, api, kind, name }: MeterPlan): RequestRecord => ({
  at: Date.now(),
  userId: caller.user.id,
  identity: caller.identity,
  api,
  kind,
  model: name,
  host: null,
  route: null,
  reason: null,
  fault: null,
  queueMs: null,
  firstTokenMs: null,
  totalMs: null,
  promptTokens: 0,
  completionTokens: 0,
  cloudTokens: 0,
  repairs: [],
  shed: 0,
})

/** Admits requests within their person's limits, and charges and logs each when it ends. */
export class Meter {
  readonly active = new ActiveRequests()
  readonly #people: People
  readonly #counters: UsageCounters
  readonly #records: Records
  readonly #departures: Departures
  /** Those that ended an admitted request, and so are in its record. */
  readonly #loggedErrors = new WeakSet<object>()
  readonly #refusals = new WeakMap<object, MinuteWindow>()

  constructor(people: People, counters: UsageCounters, records: Records, departures: Departures) {
    this.#people = people
    this.#counters = counters
    this.#records = records
    this.#departures = departures
  }

  /** Its first event is `admitted`. Until that is read, the request has used nothing. */
  metered(plan: MeterPlan, record: RequestRecord, backend: Backend): Backend {
    return (chat, signal) => this.#stream(plan, record, backend, chat, signal)
  }

  async *#stream(plan: MeterPlan, record: RequestRecord, backend: Backend, chat: Chat, parent: AbortSignal) {
    const estimate = estimatePrompt(chat)
    const { limitHeaders, signal, close } = this.#admit(plan, record, estimate, parent)
    let fault: RequestRecord['fault'] = 'cancelled'
    try {
      yield statusBatch({ state: 'admitted', limitHeaders })
      for await (const batch of backend(chat, signal)) {
        for (const event of batch) count(record, event, estimate)
        if (finishOf(batch)) fault = null
        yield batch
      }
    } catch (error) {
      fault = this.#logged(error)
      throw error
    } finally {
      record.fault = fault
      close()
    }
  }

  /** The same for work that is no stream. It must put the tokens that it used into the record. */
  async run<T>(
    plan: MeterPlan,
    record: RequestRecord,
    estimate: number,
    parent: AbortSignal,
    work: (signal: AbortSignal) => Promise<T>,
  ): Promise<{ limitHeaders: Record<string, string>; result: T }> {
    const { limitHeaders, signal, close } = this.#admit(plan, record, estimate, parent)
    try {
      return { limitHeaders, result: await work(signal) }
    } catch (error) {
      record.fault = this.#logged(error)
      throw error
    } finally {
      close()
    }
  }

  /** Logs a request that an error ended before it was admitted. */
  refused(plan: MeterPlan, error: unknown): void {
    if (this.#loggedErrors.has(Object(error))) return
    const recent = this.#refusals.get(plan.caller.user) ?? new MinuteWindow()
    this.#refusals.set(plan.caller.user, recent)
    recent.add(Date.now())
    const record: RequestRecord = { ...newRecord(plan), refused: true, fault: toFault(error).code, totalMs: 0 }
    this.#records.add(record, recent.count(Date.now()) <= REFUSALS_LISTED_A_MINUTE)
  }

  #logged(error: unknown): FaultCode {
    this.#loggedErrors.add(Object(error))
    return toFault(error).code
  }

  #admit({ caller, kind }: MeterPlan, record: RequestRecord, estimate: number, parent: AbortSignal): Admission {
    this.active.refuseIfDraining()
    // The key may have been revoked while the body was on its way.
    if (this.#people.isRevoked(caller)) throw new Fault('unauthorized')
    const counter = this.#counters.of(caller.identity)
    const use = kind === 'embed' ? 'embed' : 'chat'
    const limitHeaders = admit(caller.user, counter, use, estimate, this.#counters.calendar)
    this.#counters.changed(counter)
    const { controller, detach } = childOf(parent)
    const unwatch = this.#people.watch(caller, controller)
    this.active.add(controller)

    const close = () => {
      detach()
      unwatch()
      release(counter, use, estimate, record.promptTokens + record.completionTokens)
      this.#counters.changed(counter)
      record.totalMs = Date.now() - record.at
      record.cloudTokens = record.departures?.reduce((sum, { tokens }) => sum + tokens, 0) ?? 0
      this.#records.add(record)
      this.#departures.update(record)
      this.active.delete(controller)
    }
    return { limitHeaders, signal: controller.signal, close }
  }
}

/** Keeps estimates going, so that an answer cut short is still charged. */
function count(record: RequestRecord, event: ChatEvent, promptEstimate: number): void {
  if (event.type === 'status') return
  record.firstTokenMs ??= Date.now() - record.at
  record.promptTokens ||= promptEstimate
  if (event.type === 'text' || event.type === 'reasoning') record.completionTokens += estimateText(event.text)
  if (event.type !== 'finish') return
  record.promptTokens = (event.usage.prompt || promptEstimate) + (event.usage.unshown ?? 0)
  record.completionTokens = event.usage.completion
  if (event.usage.cached !== undefined && record.route === 'local') record.cachedTokens = event.usage.cached
}
