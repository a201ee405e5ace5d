// A prompt comes through the tunnel as UTF-8 JSON, and is parsed only if the engine needs it changed.
import { type Prompt, textOf } from '../../shared/chat.ts'

const decoder = new TextDecoder()

export const parsePrompt = (prompt: Uint8Array): Prompt => JSON.parse(decoder.decode(prompt))

/** The text that a text completion continues. */
export const textBeforeCursor = (prompt: Uint8Array) => parsePrompt(prompt).messages.map(textOf).join('')

/** One JSON object with the prompt's fields and then `fields`, which win if a name comes twice. */
export const splice = (prompt: Uint8Array, fields: object) => [
  prompt.subarray(0, -1),
  Buffer.from(`,${JSON.stringify(fields).slice(1)}`),
]

export const mentions = (prompt: Uint8Array, text: string) =>
  Buffer.from(prompt.buffer, prompt.byteOffset, prompt.byteLength).includes(text)
