import { childOf } from '../../../shared/abort.ts'
import type { Chat } from '../../../shared/chat.ts'
import type { Backend, ChatEvent } from '../../../shared/events.ts'
import { Fault, toFault } from '../../../shared/faults.ts'
import type { Candidate } from '../../upstreams/candidate.ts'

/** One candidate at work in a race. It reads a batch only when asked, so a slow caller still slows the engine. */
export class Attempt {
  readonly candidate: Candidate
  /** What it produced that the caller has not been given. */
  held: ChatEvent[] = []
  /** Its next batch or its fault, once that has come. */
  result?: ChatEvent[] | Fault
  readonly #batches: AsyncIterator<ChatEvent[]>
  readonly #child: ReturnType<typeof childOf>
  readonly #onResult: () => void

  constructor(candidate: Candidate, backend: Backend, chat: Chat, signal: AbortSignal, onResult: () => void) {
    this.candidate = candidate
    this.#onResult = onResult
    this.#child = childOf(signal)
    this.#batches = backend(chat, this.#child.controller.signal)[Symbol.asyncIterator]()
    this.readNext()
  }

  readNext(): void {
    this.result = undefined
    const take = (result: ChatEvent[] | Fault) => {
      this.result = result
      this.#onResult()
    }
    this.#batches.next().then(
      ({ done, value }) => take(done ? new Fault('incomplete') : value),
      (error) => take(toFault(error)),
    )
  }

  /** With a reason it is cancelled. Without one it has already ended. */
  close(reason?: Fault): void {
    this.#child.detach()
    if (reason) this.#child.controller.abort(reason)
    this.#batches.return?.().catch(() => {})
  }
}
