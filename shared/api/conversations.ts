// A conversation of the web app. The gateway and the browser build an answer from the same events, in the same way.
import type { Attachment } from '../attachments.ts'
import { type ChatEvent, carriesReport, type FinishReason, type Status } from '../events.ts'
import type { Write } from '../receipt.ts'
import type { Report } from '../report.ts'
import type { Step } from '../steps.ts'

/** The web app sends it with every request. */
export const APP_HEADER = 'x-hearthgate-app'

export interface ConversationInfo {
  id: string
  title: string
  model: string
  homeOnly: boolean
  updatedAt: number
}

/** What a page sends to have an answer written. */
export interface Submission {
  /** `ask` and `edit` carry a question. `retry` and `continue` are about the answer at `position`. */
  action: 'ask' | 'edit' | 'retry' | 'continue'
  position: number
  model: string
  text?: string
  /** Data URLs. */
  photos?: string[]
  documents?: Attachment[]
  /** True turns Home only on. No submission turns it off. */
  homeOnly?: boolean
  /** The providers that the page named as it was sent. It may go to no other. */
  mayGoTo?: string[]
}

export interface Submitted {
  conversation: ConversationInfo
  /** The entries that replace all from the submission's position on. */
  added: Entry[]
}

export interface Question {
  role: 'user'
  text: string
  /** Ids. */
  photos: string[]
  documents?: { id: string; name: string }[]
}

export interface Answer {
  role: 'assistant'
  model: string
  text: string
  reasoning: string
  steps: Step[]
  /** The same for every try at its question, so that no try repeats another's write. */
  request?: string
  /** The providers that it may go to when it is resumed. */
  mayGoTo?: string[]
  /** What it waits for. */
  status?: Status
  report?: Partial<Report>
  /** Unset while it is being written. */
  end?: FinishReason | 'stopped' | 'error'
  error?: string
}

export type Entry = Question | Answer

export type AnswerEvent = ChatEvent | { type: 'broken'; end: 'stopped' | 'error'; error?: string }

/** A line of an answer's live stream. The first has the answer so far. */
export type LiveLine = { position?: number; answer?: Answer; events?: AnswerEvent[] }

/** The id of the approval that an answer has stopped for. */
export const awaitedBy = ({ steps, end }: Answer) => end && steps.at(-1)?.approvalId

/** An answer after which the person went on without deciding. What waited in it will never run. */
export function passedOver(answer: Answer): Answer {
  if (!awaitedBy(answer)) return answer
  const notRun = { approvalId: undefined, result: 'Not run: the user did not approve it.', failed: true }
  const steps = answer.steps.map((step) => (step.approvalId ? { ...step, ...notRun } : step))
  const writes = answer.report?.writes?.map(
    (write): Write => (write.outcome === 'waiting' ? { ...write, outcome: 'denied' } : write),
  )
  return { ...answer, steps, report: { ...answer.report, writes } }
}

export function applied(answer: Answer, event: AnswerEvent): Answer {
  switch (event.type) {
    case 'text':
    case 'reasoning':
      return { ...answer, status: undefined, [event.type]: answer[event.type] + event.text }
    case 'status':
      return withStatus(answer, event.status)
    case 'finish':
      return { ...answer, status: undefined, end: event.reason, report: event.report }
    case 'broken':
      return { ...answer, status: undefined, end: event.end, error: event.error }
    default:
      return answer
  }
}

function withStatus(answer: Answer, status: Status): Answer {
  const { steps } = answer
  if (carriesReport(status)) {
    const { state, ...report } = status
    return { ...answer, report }
  }
  if (status.state !== 'tool') return { ...answer, status }
  const started = steps.findIndex((step) => step.id === status.id && step.result === undefined)
  return { ...answer, status: undefined, steps: started < 0 ? [...steps, status] : steps.with(started, status) }
}

/** What is being typed. It is read into the model's cache, and never stored. */
export interface Draft {
  model: string
  text: string
  documents?: Attachment[]
}
