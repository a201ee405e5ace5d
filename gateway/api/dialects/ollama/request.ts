import * as z from 'zod'
import type { Chat, ChatSettings, Message } from '../../../../shared/chat.ts'
import { imagePart, textPart, toolCall } from '../../../../shared/chat.ts'
import { check } from '../../http/json.ts'
import { exactText } from '../common/exact-json.ts'
import {
  effort,
  invalid,
  list,
  modelName,
  noLogprobs,
  object,
  optional,
  paramsOf,
  refused,
  tokenLimit,
} from '../common/fields.ts'
import { linkCalls } from '../common/history.ts'
import { listOf, stopWords } from '../common/shapes.ts'
import { readTools, toolFields } from '../common/tools.ts'
import { schemaFormat } from '../openai/settings.ts'

const number = optional(z.number())
const text = optional(z.string())

/** Only sampling. `num_ctx` and the other options that would reload the model for everyone are left out. */
const options = z.object({
  num_predict: tokenLimit,
  stop: stopWords,
  temperature: number,
  seed: number,
  top_k: number,
  top_p: number,
  min_p: number,
  typical_p: number,
  repeat_penalty: number,
  repeat_last_n: number,
  presence_penalty: number,
  frequency_penalty: number,
})

const shared = z.object({
  model: modelName,
  stream: optional(z.boolean()),
  format: optional(z.union([z.enum(['', 'json']), object], 'expected "json" or a JSON Schema')),
  think: effort,
  options: optional(options),
  logprobs: noLogprobs,
  top_logprobs: noLogprobs,
})

function settingsOf({ model, format, think, options }: z.output<typeof shared>): ChatSettings {
  const { num_predict: maxTokens, ...sampling } = options ?? {}
  const plain = format ? ({ type: 'json' } as const) : undefined
  return {
    model,
    format: typeof format === 'object' ? schemaFormat({ schema: format }) : plain,
    think,
    maxTokens,
    params: paramsOf(sampling),
  }
}

/** Ollama sends bare base64, while a data: URL needs a type. The first characters tell it. */
const IMAGE_TYPES = Object.entries({ iVBOR: 'png', R0lGOD: 'gif', UklGR: 'webp', Qk: 'bmp' })

function imageUrl(base64: string): string {
  const type = IMAGE_TYPES.find(([start]) => base64.startsWith(start))?.[1] ?? 'jpeg'
  return base64.startsWith('data:') ? base64 : `data:image/${type};base64,${base64}`
}

const images = optional(listOf(z.string()))

const contentOf = (words = '', pictures: string[] = []) =>
  pictures.length ? [...pictures.map((each) => imagePart(imageUrl(each))), textPart(words)] : words

const call = z
  .object({
    id: text,
    function: z.object({ name: z.string(), arguments: optional(z.union([z.string(), object.transform(exactText)])) }),
  })
  .transform(({ id = '', function: { name, arguments: input } }) => toolCall(id, name, input || '{}'))

const message = z
  .object({
    role: z
      .string()
      .toLowerCase()
      .pipe(z.enum(['system', 'user', 'assistant', 'tool'])),
    content: text,
    thinking: text,
    images,
    tool_calls: optional(listOf(call)),
    tool_name: text,
    tool_call_id: text,
  })
  .transform(
    (given): Message => ({
      role: given.role,
      content: contentOf(given.content, given.images),
      reasoning_content: given.thinking || undefined,
      tool_calls: given.tool_calls?.length ? given.tool_calls : undefined,
      name: given.tool_name || undefined,
      tool_call_id: given.tool_call_id || undefined,
    }),
  )

const chatRequest = shared.extend({ messages: optional(listOf(message)), tools: optional(list) })

const generateRequest = shared.extend({
  prompt: text,
  suffix: text,
  system: text,
  images,
  raw: optional(z.boolean()),
  template: refused("the model's own template is always used, so send a finished prompt with raw: true"),
  context: refused('use /api/chat for a conversation', (tokens) => Array.isArray(tokens) && !tokens.length),
})

/** A chat without messages asks only that the model be loaded. */
export type OllamaRequest = { chat: Chat; stream: boolean }

export function readChat(body: unknown): OllamaRequest {
  const fields = check(chatRequest, body)
  const prompt = { messages: linkCalls(fields.messages ?? []), ...toolFields(readTools(fields.tools)) }
  return { chat: { ...settingsOf(fields), ...prompt }, stream: fields.stream !== false }
}

export function readGenerate(body: unknown): OllamaRequest {
  const fields = check(generateRequest, body)
  const { prompt, suffix, system, images, raw } = fields
  const fill = raw || suffix ? { suffix, raw } : undefined
  if (fill && images?.length) throw invalid('images', "images can't be combined with raw or suffix")
  const messages: Message[] =
    prompt || suffix || images?.length ? [{ role: 'user', content: contentOf(prompt, images) }] : []
  if (system && messages.length && !fill) messages.unshift({ role: 'system', content: system })
  return { chat: { ...settingsOf(fields), messages, fill }, stream: fields.stream !== false }
}
