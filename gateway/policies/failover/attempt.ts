import { childOf } from '../../../shared/abort.ts'
import type { Chat } from '../../../shared/chat.ts'
import type { Backend, ChatEvent, Route } from '../../../shared/events.ts'
import { Fault, toFault } from '../../../shared/faults.ts'

const LOST = new Fault('cancelled')

/** One side of a race. It reads a batch only when asked, so a slow caller still slows the engine. */
export class Entrant {
  readonly route: Route
  /** What it produced that the caller has not been given. */
  held: ChatEvent[] = []
  /** Its next batch or its fault, once that has come. */
  news?: ChatEvent[] | Fault
  readonly #batches: AsyncIterator<ChatEvent[]>
  readonly #child: ReturnType<typeof childOf>
  readonly #onNews: () => void

  constructor(route: Route, backend: Backend, chat: Chat, signal: AbortSignal, onNews: () => void) {
    this.route = route
    this.#onNews = onNews
    this.#child = childOf(signal)
    this.#batches = backend(chat, this.#child.controller.signal)[Symbol.asyncIterator]()
    this.readNext()
  }

  readNext(): void {
    this.news = undefined
    const report = (news: ChatEvent[] | Fault) => {
      this.news = news
      this.#onNews()
    }
    this.#batches.next().then(
      ({ done, value }) => report(done ? new Fault('incomplete') : value),
      (error) => report(toFault(error)),
    )
  }

  close({ cancel }: { cancel: boolean }): void {
    this.#child.detach()
    if (cancel) this.#child.controller.abort(LOST)
    this.#batches.return?.().catch(() => {})
  }
}
