import type { RequestRecord } from '../../../shared/api/records.ts'
import { type ChatEvent, type FinishEvent, reportOf } from '../../../shared/events.ts'
import { toFault } from '../../../shared/faults.ts'
import { estimateText } from '../../../shared/tokens.ts'
import type { Caller } from '../../access/index.ts'
import type { Services } from '../../services.ts'

/** One admitted request: what it has used so far, charged and recorded when it ends. */
export class Tab {
  readonly headers: Record<string, string>
  readonly record: RequestRecord
  readonly #opened = performance.now()
  readonly #promptEstimate: number
  readonly #settle: (tokens: number) => void
  readonly #records: Services['records']

  /** Throws if the caller is past a limit. */
  constructor(
    { access, records }: Pick<Services, 'access' | 'records'>,
    caller: Caller,
    { api, kind, model }: Pick<RequestRecord, 'api' | 'kind' | 'model'>,
    promptEstimate: number,
    stop: AbortController,
  ) {
    const admission = access.admit(caller, kind === 'embed' ? 'embed' : 'chat', promptEstimate, stop)
    this.headers = admission.headers
    this.#settle = (tokens) => admission.finish(tokens)
    this.#records = records
    this.#promptEstimate = promptEstimate
    this.record = {
      at: Date.now(),
      userId: caller.user.id,
      identity: caller.identity,
      api,
      kind,
      model,
      host: null,
      route: null,
      reason: null,
      // Until it ends in some other way.
      fault: 'cancelled',
      queueMs: null,
      firstTokenMs: null,
      totalMs: 0,
      promptTokens: 0,
      completionTokens: 0,
      cloudTokens: 0,
      repairs: [],
      shed: 0,
    }
  }

  /** Keeps estimates going, so that an answer cut short is still charged. */
  note(event: ChatEvent): void {
    const { record } = this
    if (event.type === 'status') {
      if (event.status.state !== 'answering') return
      record.route = event.status.route
      record.reason = event.status.reason
      return
    }
    record.firstTokenMs ??= Math.round(performance.now() - this.#opened)
    record.promptTokens ||= this.#promptEstimate
    if (event.type === 'text' || event.type === 'reasoning') record.completionTokens += estimateText(event.text)
    if (event.type === 'finish') this.#finish(event)
  }

  close(error?: unknown): void {
    const { record } = this
    if (error) record.fault = toFault(error).code
    record.totalMs = Math.round(performance.now() - this.#opened)
    this.#settle(record.promptTokens + record.completionTokens)
    this.#records.add(record)
  }

  #finish(finish: FinishEvent): void {
    const { prompt, completion } = finish.usage
    Object.assign(this.record, reportOf(finish), {
      fault: null,
      promptTokens: prompt || this.#promptEstimate,
      completionTokens: completion,
    })
  }
}
