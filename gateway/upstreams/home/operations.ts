// The tunnel's operations, as the gateway calls them.
import { onAbort } from '../../../shared/abort.ts'
import { concatBytes } from '../../../shared/bytes.ts'
import type { Chat } from '../../../shared/chat.ts'
import { documentText } from '../../../shared/documents.ts'
import type { Embeddings, EmbedRequest } from '../../../shared/embeddings.ts'
import type { ChatEvent } from '../../../shared/events.ts'
import { Fault, toFault } from '../../../shared/faults.ts'
import { toolsJson } from '../../../shared/tokens.ts'
import { pack, packText, unpack } from '../../../shared/tunnel/json.ts'
import * as protocol from '../../../shared/tunnel/protocol.ts'
import type { Host } from './host.ts'
import type { Link } from './link.ts'

const PROMPT_OPENING = packText('{"messages":')
const ABANDONED = new Fault('cancelled')

function begin(link: Link, operation: protocol.Operation, inputs: Uint8Array[], signal: AbortSignal) {
  signal.throwIfAborted()
  const channel = link.open(operation)
  const stopListening = onAbort(signal, () => channel.fail(toFault(signal.reason)))
  for (const input of inputs) channel.send(input)
  const close = () => {
    stopListening()
    channel.fail(ABANDONED)
  }
  return { channel, close }
}

/** Runs an operation that answers with up to two messages. */
async function call(link: Link, operation: protocol.Operation, inputs: Uint8Array[], signal: AbortSignal) {
  const { channel, close } = begin(link, operation, inputs, signal)
  try {
    return [await channel.read(), await channel.read()]
  } finally {
    close()
  }
}

export async function* chatOn(
  { link, inventory }: Host,
  engine: string,
  chat: Chat,
  signal: AbortSignal,
): AsyncGenerator<ChatEvent[]> {
  const { messages, tools, received, spentMs, ...settings } = chat
  const ending = packText(tools ? `,"tools":${toolsJson(tools)}}` : '}')
  const json = received?.messages === messages ? received.json() : pack(messages)
  const prompt = concatBytes([PROMPT_OPENING, json, ending])
  const { channel, close } = inventory.streamedSettings
    ? begin(link, { type: 'chat', engine }, [pack(settings), prompt], signal)
    : begin(link, { type: 'chat', engine, settings }, [prompt], signal)
  try {
    for (let message = await channel.read(); message; message = await channel.read()) {
      const batch = unpack(protocol.eventBatch, message)
      const finished = batch.at(-1)?.type === 'finish'
      if (finished) channel.close()
      if (batch.length) yield batch
      if (finished) return
    }
    throw new Fault('incomplete')
  } finally {
    close()
  }
}

export async function embedOn(
  link: Link,
  engine: string,
  { model, dimensions, truncate, inputs }: EmbedRequest,
  signal: AbortSignal,
): Promise<Embeddings & { ms: number }> {
  const [summary, bytes] = await call(
    link,
    { type: 'embed', engine, model, dimensions, truncate },
    [pack(inputs)],
    signal,
  )
  const width = (bytes?.length ?? 0) / Float32Array.BYTES_PER_ELEMENT / inputs.length
  if (!bytes || !Number.isInteger(width)) throw new Fault('protocol_error')
  // The copy aligns the floats, which may start at any byte of a packet.
  const values = new Float32Array(new Uint8Array(bytes).buffer)
  const vectors = inputs.map((_, index) => values.subarray(index * width, (index + 1) * width))
  return { ...unpack(protocol.embedSummary, summary), vectors }
}

export async function warmOn(
  link: Link,
  engine: string,
  model: string,
  signal = new AbortController().signal,
): Promise<void> {
  await call(link, { type: 'warm', engine, model }, [], signal)
}

/** `bytes` is the size of its text. */
export async function readOn(link: Link, name: string, file: Uint8Array, mostBytes: number, signal: AbortSignal) {
  const [text = new Uint8Array()] = await call(link, { type: 'read', name, mostBytes }, [file], signal)
  return { document: unpack(documentText, text), bytes: text.length }
}

export async function toolOn(
  link: Link,
  request: protocol.ToolRequest,
  signal: AbortSignal,
): Promise<protocol.ToolResult> {
  const [result] = await call(link, { type: 'tool' }, [pack(request)], signal)
  return unpack(protocol.toolResult, result)
}
