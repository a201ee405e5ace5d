import type { IncomingMessage } from 'node:http'
import type { ChatEvent } from '../../shared/events.ts'
import { eachRead } from './client.ts'
import type { Emit } from './driver.ts'

/** Reads one answer in an engine's wire format, adding events to `batch`. */
export interface AnswerReader {
  feed(text: string, batch: ChatEvent[]): void
  /** Adds the finish, or throws if the answer is not whole. */
  end(batch: ChatEvent[]): void
}

/** Emits one batch for each read of the socket. What came before a failure is emitted too. */
export async function relay(response: IncomingMessage, reader: AnswerReader, emit: Emit): Promise<void> {
  let batch: ChatEvent[] = []
  const flush = () => {
    const ready = batch
    batch = []
    return ready.length ? emit(ready) : undefined
  }
  try {
    await eachRead(response, (text) => {
      reader.feed(text, batch)
      // The last read waits for the finish, which saves a packet on short answers.
      return response.complete ? undefined : flush()
    })
    reader.end(batch)
  } finally {
    flush()
  }
}
