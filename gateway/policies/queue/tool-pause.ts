import type { Backend, ChatEvent } from '../../../shared/events.ts'
import type { HostQueue } from './host-queue.ts'

/** How long lesser work stays off the GPU while a client runs the calls that it was given. */
const CLIENT_TOOL_MS = 2000

/** Keeps lesser work off a GPU while one request's tool calls run, since its next round follows at once. */
export class ToolPause {
  #resume?: () => void

  begin(queue: HostQueue): void {
    this.#resume = queue.pause()
  }

  end(delayMs = 0): void {
    if (this.#resume && delayMs) setTimeout(this.#resume, delayMs)
    else this.#resume?.()
    this.#resume = undefined
  }

  /** Ends the pause when the whole answer ends, or waits for a person. */
  around({ assistant }: { readonly assistant?: unknown }, backend: Backend): Backend {
    return (chat, signal) => (chat.tools || assistant ? this.#watch(backend(chat, signal)) : backend(chat, signal))
  }

  async *#watch(batches: AsyncIterable<ChatEvent[]>) {
    let clientHasCalls = false
    try {
      for await (const batch of batches) {
        for (const event of batch) {
          clientHasCalls ||= event.type === 'call'
          if (event.type === 'status' && event.status.state === 'approval') this.end()
        }
        yield batch
      }
    } finally {
      this.end(clientHasCalls ? CLIENT_TOOL_MS : 0)
    }
  }
}
