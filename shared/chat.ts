import type { DocumentText } from './documents.ts'

export type JsonSchema = Record<string, unknown>

export type Part =
  | { type: 'text'; text: string }
  | { type: 'image_url'; image_url: { url: string; detail?: string } }
  /** It comes with `data` in base64, which is then read into `document`. No model is sent either as it is. */
  | { type: 'file'; file: { filename: string; data?: string; document?: DocumentText } }

export const EFFORTS = ['minimal', 'low', 'medium', 'high', 'xhigh', 'max'] as const
export type Effort = (typeof EFFORTS)[number]

export interface ToolCall {
  id: string
  type: 'function'
  function: { name: string; arguments: string }
  /** Gemini signs its calls, and wants the signature back with them. */
  extra_content?: { google?: { thought_signature?: string } }
}

/** A symbol never reaches the wire, and no caller can write one. */
const OURS = Symbol('added by the gateway')

/** Messages and tools keep OpenAI's wire shape, so that a long history reaches most engines without a rewrite. */
export interface Message {
  role: 'system' | 'user' | 'assistant' | 'tool'
  content?: string | Part[] | null
  name?: string
  reasoning_content?: string
  tool_calls?: ToolCall[]
  tool_call_id?: string
  [OURS]?: true
}

export type ToolSpec = { name: string; description?: string; parameters?: JsonSchema; strict?: boolean }

export interface Tool {
  type: 'function'
  function: ToolSpec
}

/** The large part of a chat. */
export interface Prompt {
  messages: Message[]
  tools?: Tool[]
}

/** The small part of a chat. */
export interface ChatSettings {
  model: string
  toolChoice?: 'auto' | 'none' | 'required' | { name: string }
  parallelCalls?: boolean
  format?: { type: 'json' } | { type: 'schema'; name: string; schema: JsonSchema; strict?: boolean }
  maxTokens?: number
  /** Unset leaves the model's own default. */
  think?: boolean | Effort
  /** Asks for text completion: `messages` is then one user message, which holds the text before the cursor. */
  fill?: { suffix?: string; raw?: boolean }
  /** Asks for the likeliest first tokens, in the finish. Only for a model whose profile says `logprobs`. */
  odds?: boolean
  /** Sampling and unknown fields under their OpenAI names. They travel on to the engine. */
  params: Record<string, unknown>
}

/** What the gateway's parts tell each other about a chat. No engine is sent it. */
interface ChatNotes {
  /** The caller's own messages, frozen, with the JSON that they came as. It saves writing them out again. */
  received?: { messages: readonly Message[]; json(): Uint8Array }
  /** How long the earlier rounds of this answer took, without waits for a person. */
  spentMs?: number
}

export type Chat = Prompt & ChatSettings & ChatNotes

/** A message that the gateway adds, such as a correction. It never passes for the person's question. */
export const ownMessage = (role: 'user' | 'assistant', content: string): Message => ({ role, content, [OURS]: true })

export const isOwnMessage = (message: Message) => OURS in message

export const isFromPerson = (message: Message) => message.role === 'user' && !isOwnMessage(message)

/** A user message straight after results is a tool's image or a remark on the same exchange. */
export const startsExchange = (message: Message, index: number, all: readonly Message[]) =>
  isFromPerson(message) && all[index - 1]?.role !== 'tool'

/** Unset while tool results, or an answer, follow no question of the person's. */
export function latestQuestionOf(messages: Message[]): Message | undefined {
  const index = messages.findLastIndex(isFromPerson)
  const message = messages[index]
  return message && startsExchange(message, index, messages) ? message : undefined
}

export const filesOf = (message?: Message) =>
  Array.isArray(message?.content) ? message.content.flatMap((part) => (part.type === 'file' ? part.file : [])) : []

export const hasFile = ({ content }: Message) => Array.isArray(content) && content.some(({ type }) => type === 'file')

/** Parts that are all text become one string, which every template takes. */
export const withTextParts = (message: Message, parts: Part[]): Message => ({
  ...message,
  content: parts.every((part) => part.type === 'text') ? parts.map(({ text }) => text).join('\n\n') : parts,
})

export const textPart = (text: string): Part => ({ type: 'text', text })

export const imagePart = (url: string, detail?: string): Part => ({ type: 'image_url', image_url: { url, detail } })

export const toolCall = (id: string, name: string, text: string, signature?: string): ToolCall => ({
  id,
  type: 'function',
  function: { name, arguments: text },
  ...(signature && { extra_content: { google: { thought_signature: signature } } }),
})

export function signatureOf(call: Pick<ToolCall, 'extra_content'>): string | undefined {
  const signature: unknown = call.extra_content?.google?.thought_signature
  return typeof signature === 'string' ? signature : undefined
}

export function textOf({ content }: Message): string {
  if (typeof content === 'string') return content
  return content?.map((part) => (part.type === 'text' ? part.text : '')).join('') ?? ''
}

/** An engine would fetch it from inside the home network. */
export const isImageAddress = (part: Part) => part.type === 'image_url' && !part.image_url.url.startsWith('data:')

export const hasImage = ({ content }: Message) =>
  Array.isArray(content) && content.some((part) => part.type === 'image_url')

/** Short enough for every provider's limit on call ids. */
export const newId = (prefix: string) => prefix + crypto.randomUUID().replaceAll('-', '').slice(0, 24)
