import { type Answer, type AnswerEvent, applied } from '../../../shared/api/conversations.ts'
import { abridged } from '../../../shared/call-view.ts'
import { type ChatEvent, carriesReport } from '../../../shared/events.ts'
import { Fault, toFault } from '../../../shared/faults.ts'
import { logFault } from '../../../shared/log.ts'
import { startOf } from '../../../shared/mcp/cut.ts'
import { EMPTY_REPORT, foldReport, type Report } from '../../../shared/report.ts'
import { WriteBehind } from '../../state/store/write-behind.ts'

/** A crash loses at most this much of an answer. */
const SAVE_EVERY_MS = 10_000
/** With its steps and its copy for search, it has to fit a Durable Object's row of 2 MB. */
const MAX_CHARACTERS = 200_000
const STEP_CHARACTERS = 120_000

interface Outlets {
  save(answer: Answer): void
  tell(events: AnswerEvent[]): void
  /** Is called at once after the end has been stored and told. */
  ended(answer: Answer): void
}

/** An answer that is being written, whether or not anybody is looking. */
export class LiveAnswer {
  readonly stop: AbortController
  answer: Answer
  readonly #outlets: Outlets

  constructor(answer: Answer, stop: AbortController, outlets: Outlets) {
    this.answer = answer
    this.stop = stop
    this.#outlets = outlets
  }

  /** Never rejects. The end is stored before anybody is told of it. */
  async write(batches: AsyncIterable<ChatEvent[]>): Promise<void> {
    const { save, tell, ended } = this.#outlets
    const earlier = foldReport(EMPTY_REPORT, this.answer.report)
    const saver = new WriteBehind(() => save(storable(this.answer)), SAVE_EVERY_MS)
    try {
      for await (const batch of batches) {
        const events = batch.filter(({ type }) => type !== 'progress').map((event) => after(earlier, event))
        this.answer = events.reduce(applied, this.answer)
        const { end, text, reasoning } = this.answer
        if (end) save(storable(this.answer))
        else if (events.some(mustOutlastCrash)) saver.now()
        else if (events.length) saver.soon()
        if (events.length) tell(events)
        if (text.length + reasoning.length > MAX_CHARACTERS)
          this.stop.abort(new Fault('too_large', undefined, { problem: 'answer_too_long' }))
      }
    } catch (error) {
      const fault = toFault(error)
      logFault(fault)
      const event: AnswerEvent =
        fault.code === 'cancelled'
          ? { type: 'broken', end: 'stopped' }
          : { type: 'broken', end: 'error', problem: fault.problem }
      this.answer = applied(this.answer, event)
      saver.now()
      tell([event])
    } finally {
      saver.cancel()
      ended(this.answer)
    }
  }
}

/** An answer that is continued or tried again keeps what its label said before. */
function after(earlier: Report, event: ChatEvent): ChatEvent {
  if (event.type === 'finish') return { ...event, report: foldReport(earlier, event.report) }
  if (event.type !== 'status' || !carriesReport(event.status)) return event
  return { ...event, status: { state: event.status.state, ...foldReport(earlier, event.status) } }
}

const mustOutlastCrash = (event: ChatEvent) =>
  event.type === 'status' && carriesReport(event.status) && Boolean(event.status.reason || event.status.writes?.length)

function storable({ status, ...answer }: Answer): Answer {
  const share = Math.floor(STEP_CHARACTERS / 2 / (answer.steps.length || 1))
  const cut = (text: string) => (text.length > share ? `${startOf(text, share)}…` : text)
  const steps = answer.steps.map((step) => ({
    ...step,
    // A call that waits is run from here.
    arguments: step.approvalId ? step.arguments : abridged(step.arguments, share),
    result: step.result && cut(step.result),
  }))
  return { ...answer, steps }
}

/** A stored answer that has no end and no writer was cut off by a restart. */
export const interrupted = (answer: Answer): Answer =>
  answer.end ? answer : { ...answer, end: 'error', problem: { code: 'interrupted' } }
