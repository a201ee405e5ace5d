import type { ChatEvent } from '../../shared/events.ts'
import { Fault } from '../../shared/faults.ts'

export interface Admitted {
  limitHeaders: Record<string, string>
  /** The rest of the answer. The request keeps its place until this is read to its end, or returned. */
  events: AsyncIterableIterator<ChatEvent[]>
}

/** Reads an answer's first event, and so throws if the request is past a limit. No model has been asked yet. */
export async function admitted(answer: AsyncIterable<ChatEvent[]>): Promise<Admitted> {
  const events = answer[Symbol.asyncIterator]() as Admitted['events']
  const first: ChatEvent | undefined = (await events.next()).value?.[0]
  if (first?.type !== 'status' || first.status.state !== 'admitted') throw new Fault('internal')
  return { limitHeaders: first.status.limitHeaders, events }
}
