import type { Chat } from './chat.ts'
import { Fault } from './faults.ts'
import { foldReport, HOME_REPORT, type Report } from './report.ts'
import type { Step } from './steps.ts'

export interface Usage {
  prompt: number
  completion: number
  /** The part of `prompt` that came from the engine's cache. */
  cached?: number
  /** Prompt tokens of other tries, which are charged, but kept out of `prompt` for an agent that watches its context. */
  unshown?: number
}

export type Status =
  /** The first event of every answer: the request is within its person's limits. */
  | { state: 'admitted'; limitHeaders: Record<string, string> }
  | { state: 'queued'; place: number }
  /** The engine has the request, and must load the model first. */
  | { state: 'loading' }
  /** The engine has the request. `readingMs` is the forecast for a prompt that takes long to read. */
  | { state: 'working'; readingMs?: number }
  /** The prompt has left the house. It carries the report so far. */
  | ({ state: 'sent' } & Partial<Report>)
  /** Another model writes the events that follow. It carries the report so far. */
  | ({ state: 'answering' } & Partial<Report>)
  /** Sent when an assistant starts a tool, and again with its `result`. */
  | ({ state: 'tool' } & Step)
  /** An assistant's receipt has changed. It carries the report so far, in which a write under way is `unknown`. */
  | ({ state: 'receipt' } & Partial<Report>)
  | { state: 'approval'; id: string; tool: string; arguments: string }

/** Always whole: `arguments` is the complete text. */
export type CallEvent = { type: 'call'; id: string; name: string; arguments: string; signature?: string }

export type FinishReason = 'stop' | 'length' | 'tool_calls' | 'content_filter'
/** A token that a reply could have begun with. */
export type TokenOdds = { token: string; logprob: number }
export type FinishEvent = {
  type: 'finish'
  reason: FinishReason
  usage: Usage
  odds?: TokenOdds[]
  /** The stop sequence that ended it, if the engine says. */
  stop?: string
  report?: Partial<Report>
}

export type ChatEvent =
  | { type: 'text'; text: string }
  | { type: 'reasoning'; text: string }
  | CallEvent
  /** The model produced something that can't be passed on yet. The guard says what, where it knows. */
  | { type: 'progress'; of?: 'text' | 'call' }
  | { type: 'status'; status: Status }
  | FinishEvent

/** Yields non-empty batches. The last event is one `finish`, or the iteration throws a Fault. */
export type Backend = (chat: Chat, signal: AbortSignal) => AsyncIterable<ChatEvent[]>

/** A stream of events, collected. */
export interface Reply {
  text: string
  reasoning: string
  calls: CallEvent[]
  finish: FinishEvent
}

export const PROGRESS: ChatEvent = { type: 'progress' }

export const reportOf = (finish: FinishEvent): Report => foldReport(HOME_REPORT, finish.report)

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    prompt: a.prompt + b.prompt,
    completion: a.completion + b.completion,
    ...((a.cached ?? b.cached) !== undefined && { cached: (a.cached ?? 0) + (b.cached ?? 0) }),
    ...((a.unshown || b.unshown) && { unshown: (a.unshown ?? 0) + (b.unshown ?? 0) }),
  }
}

/** Adds an event to a batch, joining neighbours of one kind so that later stages pay once a batch. */
export function append(batch: ChatEvent[], event: ChatEvent): void {
  const last = batch.at(-1)
  if (last?.type === 'progress' && event.type === 'progress') return
  if ((event.type === 'text' || event.type === 'reasoning') && last?.type === event.type)
    batch[batch.length - 1] = { type: event.type, text: last.text + event.text }
  else batch.push(event)
}

export async function collect(batches: AsyncIterable<ChatEvent[]>): Promise<Reply> {
  const parts = { text: '', reasoning: '', calls: [] as CallEvent[] }
  let finish: FinishEvent | undefined
  for await (const batch of batches) {
    for (const event of batch) {
      if (event.type === 'text' || event.type === 'reasoning') parts[event.type] += event.text
      else if (event.type === 'call') parts.calls.push(event)
      else if (event.type === 'finish') finish = event
    }
  }
  if (!finish) throw new Fault('incomplete')
  return { ...parts, finish }
}

export const statusBatch = (status: Status): ChatEvent[] => [{ type: 'status', status }]

export const carriesReport = (status: Status) =>
  status.state === 'sent' || status.state === 'answering' || status.state === 'receipt'

/** Whether the model produced it, as opposed to the gateway. */
export const isToken = ({ type }: ChatEvent) => type !== 'status'

export function finishOf(batch: ChatEvent[]): FinishEvent | undefined {
  const last = batch.at(-1)
  return last?.type === 'finish' ? last : undefined
}
