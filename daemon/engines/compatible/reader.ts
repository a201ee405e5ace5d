import type { IncomingMessage } from 'node:http'
import { createParser } from 'eventsource-parser'
import type { ChatEvent } from '../../../shared/events.ts'
import { type Chunk, ChunkReader } from '../../../shared/openai-upstream.ts'
import { LONGEST_REPLY, readText, tooLong } from '../client.ts'
import type { Emit } from '../driver.ts'
import { parseReply } from '../errors.ts'
import { type AnswerReader, relay } from '../relay.ts'

type Choice = NonNullable<Chunk['choices']>[number]

/** A chunk of llama-server's /infill. */
interface InfillChunk {
  content?: string
  stop?: boolean
  stop_type?: string
  tokens_evaluated?: number
  tokens_predicted?: number
}

function fromInfill({ content, stop, stop_type, tokens_evaluated, tokens_predicted }: InfillChunk): Chunk {
  const reason = stop_type === 'limit' ? 'length' : 'stop'
  return {
    choices: [{ text: content, finish_reason: stop ? reason : null }],
    usage: { prompt_tokens: tokens_evaluated, completion_tokens: tokens_predicted },
  }
}

class EventStreamReader implements AnswerReader {
  readonly #chunks = new ChunkReader()
  #batch: ChatEvent[] = []
  readonly #parser = createParser({
    maxBufferSize: LONGEST_REPLY,
    onEvent: ({ data }) => {
      if (!data || data === '[DONE]') return
      const chunk = parseReply<Chunk & InfillChunk>(data)
      this.#chunks.read(chunk.stop === undefined ? chunk : fromInfill(chunk), this.#batch)
    },
    onError: ({ type }) => {
      if (type === 'max-buffer-size-exceeded') throw tooLong()
    },
  })

  feed(text: string, batch: ChatEvent[]): void {
    this.#batch = batch
    this.#parser.feed(text)
  }

  end(batch: ChatEvent[]): void {
    this.#chunks.end(batch)
  }
}

/** LM Studio can send an error as JSON under HTTP 200, and a simple server may not stream at all. */
async function relayWhole(response: IncomingMessage, emit: Emit): Promise<void> {
  type Whole = Pick<Chunk, 'usage'> & { choices?: (Choice & { message?: Choice['delta'] })[] }
  const { choices, usage } = parseReply<Whole>(await readText(response))
  const reader = new ChunkReader()
  const batch: ChatEvent[] = []
  reader.read({ usage, choices: choices?.map((choice) => ({ ...choice, delta: choice.message })) }, batch)
  reader.end(batch)
  emit(batch)
}

export const relayAnswer = (response: IncomingMessage, emit: Emit) =>
  response.headers['content-type']?.startsWith('application/json')
    ? relayWhole(response, emit)
    : relay(response, new EventStreamReader(), emit)
