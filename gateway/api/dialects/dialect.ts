import type { Chat } from '../../../shared/chat.ts'
import type { ChatEvent, Reply } from '../../../shared/events.ts'
import type { Fault } from '../../../shared/faults.ts'

/** One request, and the ways to write its answer. Each writer returns whole frames of the wire format. */
export interface Exchange {
  chat: Chat
  stream: boolean
  /** Says whose name the answer bears from here on. Until it is called, that is still open. */
  nameModel(model: string): void
  /** The whole answer, for a caller that does not stream. */
  reply(reply: Reply): unknown
  /** Returns '' for an event that the format has no place for. Its first output opens the stream. */
  encode(event: ChatEvent): string
  /** Sent each silent second. It may come before any event. */
  keepAlive(): string
  /** Ends a stream whose headers have gone. */
  fail(fault: Fault): string
}

/** A client API. */
export interface Dialect {
  /** Its name in the request log. */
  name: string
  streamType: string
  /** Throws a `bad_request` fault that names the field. */
  parse(body: unknown): Exchange
}
