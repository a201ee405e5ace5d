// A conversation of the web app. The gateway and the browser build an answer from the same events, in the same way.
import type { Attachment } from '../attachments.ts'
import { type ChatEvent, carriesReport, type FinishReason, type Status } from '../events.ts'
import type { Problem } from '../faults.ts'
import type { Language } from '../language.ts'
import type { Write } from '../receipt.ts'
import type { Report } from '../report.ts'
import type { Step } from '../steps.ts'
import type { Me } from './people.ts'

/** The web app sends it with every request. */
export const APP_HEADER = 'x-hearthgate-app'

export const MAX_MESSAGE_CHARACTERS = 200_000
export const MAX_PHOTOS = 4

export interface ConversationInfo {
  id: string
  /** Empty if there is nothing to name it by. */
  title: string
  model: string
  homeOnly: boolean
  updatedAt: number
  /** The id of the last change to the entries that it shows. */
  version: string
  /** The id of the last change to its title or to Home only. */
  settingsVersion: string
}

/** A change that arrives twice is made once. One that is based on an older version is refused. */
export interface Change {
  id: string
  base?: string
}

/** What a page sends to have an answer written. */
export interface Submission extends Change {
  /** For a conversation that this starts. */
  conversationId?: string
  /** `ask` and `edit` carry a question. `retry` and `continue` are about the last answer. */
  action: 'ask' | 'edit' | 'retry' | 'continue'
  position: number
  model: string
  text: string
  /** Data URLs. */
  photos: string[]
  documents: Attachment[]
  /** True turns Home only on. No submission turns it off. */
  homeOnly: boolean
  /** The providers that the page named as it was sent. It may go to no other. */
  mayGoTo: string[]
  /** The one that the page is in. */
  language: Language
}

interface EntryFields {
  /** The id of the change that last wrote it. */
  change?: string
  /** Its number among its versions, from 0, if it has others. It is not stored. */
  versions?: { index: number; count: number }
}

export interface Question extends EntryFields {
  role: 'user'
  text: string
  /** Ids. */
  photos: string[]
  documents?: { id: string; name: string }[]
}

export interface Answer extends EntryFields {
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
  problem?: Problem
  /** Version 0.1.0 stored an English sentence in place of `problem`. */
  error?: string
}

export type Entry = Question | Answer

export type AnswerEvent = ChatEvent | { type: 'broken'; end: 'stopped' | 'error'; problem?: Problem }

/** A conversation as it now is. `entries` take the place of all from `from` on. */
export interface Update {
  conversation: ConversationInfo
  from: number
  entries: Entry[]
}

/** A line of the stream that keeps a page current. */
export interface LiveLine {
  me?: Me
  /** Changes whenever the person's list of conversations has. */
  listVersion?: string
  /** Of the conversation that the page shows. Null if there is no such conversation. */
  update?: Update | null
  /** When only its title or Home only has changed. */
  settings?: ConversationInfo
  /** For its last entry. */
  events?: AnswerEvent[]
  /** Why another try at an answer came to nothing. */
  problem?: Problem
}

/** The id of the approval that an answer has stopped for. */
export const awaitedBy = ({ steps, end }: Answer) => end && steps.at(-1)?.approvalId

/** An answer after which the person went on without deciding. What waited in it will never run. */
export function passedOver(answer: Answer): Answer {
  if (!awaitedBy(answer)) return answer
  const notRun = { approvalId: undefined, result: 'Not run: the user did not approve it.', failed: true, notRun: true }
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
      return { ...answer, status: undefined, end: event.end, problem: event.problem }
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
