import type { Chat } from './chat.ts'
import { Fault } from './faults.ts'

export type Route = 'local' | 'cloud'

export interface Usage {
  prompt: number
  completion: number
  /** The part of `prompt` that came from the engine's cache. */
  cached?: number
}

/** What the gateway did to an answer. Callers get it as the `hearthgate` field. */
export interface Report {
  route: Route
  /** Why the cloud wrote it: a fault's code, or the budget that ran out. Null at home. */
  reason: string | null
  /** One code for each thing that the guard did. */
  repairs: string[]
  /** How many messages were left out or emptied to fit the context. */
  shed: number
}

export type Status =
  | { state: 'queued'; place: number }
  | { state: 'loading' }
  /** The engine has the request. */
  | { state: 'working' }
  /** Who writes the events that follow. */
  | { state: 'answering'; route: Route; reason: string | null }
  /** Sent when an assistant starts a tool, and again with its `result`. */
  | { state: 'tool'; id: string; tool: string; arguments: string; result?: string; failed?: boolean }
  | { state: 'approval'; id: string; tool: string; arguments: string }

/** Always whole: `arguments` is the complete text. */
export type CallEvent = { type: 'call'; id: string; name: string; arguments: string }

export type FinishReason = 'stop' | 'length' | 'tool_calls' | 'content_filter'
export type FinishEvent = { type: 'finish'; reason: FinishReason; usage: Usage; report?: Partial<Report> }

export type ChatEvent =
  | { type: 'text'; text: string }
  | { type: 'reasoning'; text: string }
  | CallEvent
  /** The model produced something that can't be passed on yet. */
  | { type: 'progress' }
  | { type: 'status'; status: Status }
  | FinishEvent

/** Yields non-empty batches. The last event is one `finish`, or the iteration throws a Fault. */
export type Backend = (chat: Chat, signal: AbortSignal) => AsyncIterable<ChatEvent[]>

export interface Reply {
  text: string
  reasoning: string
  calls: CallEvent[]
  finish: FinishEvent
}

export const PROGRESS: ChatEvent = { type: 'progress' }

export const reportOf = (finish: FinishEvent): Report => ({
  route: 'local',
  reason: null,
  repairs: [],
  shed: 0,
  ...finish.report,
})

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    prompt: a.prompt + b.prompt,
    completion: a.completion + b.completion,
    cached: (a.cached ?? 0) + (b.cached ?? 0),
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

/** Whether the model produced it, as opposed to the gateway. */
export const isToken = ({ type }: ChatEvent) => type !== 'status'

export function finishOf(batch: ChatEvent[]): FinishEvent | undefined {
  const last = batch.at(-1)
  return last?.type === 'finish' ? last : undefined
}
