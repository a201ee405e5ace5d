export type JsonSchema = Record<string, unknown>

export type Part = { type: 'text'; text: string } | { type: 'image_url'; image_url: { url: string; detail?: string } }

export interface ToolCall {
  id: string
  type: 'function'
  function: { name: string; arguments: string }
}

/** Messages and tools keep OpenAI's wire shape, so that a long history reaches most engines without a rewrite. */
export interface Message {
  role: 'system' | 'user' | 'assistant' | 'tool'
  content?: string | Part[] | null
  name?: string
  reasoning_content?: string
  tool_calls?: ToolCall[]
  tool_call_id?: string
}

export interface Tool {
  type: 'function'
  function: { name: string; description?: string; parameters?: JsonSchema; strict?: boolean }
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
  think?: boolean | 'low' | 'medium' | 'high'
  /** Asks for text completion: `messages` is then one user message, which holds the text before the cursor. */
  fill?: { suffix?: string; raw?: boolean }
  /** Sampling and unknown fields under their OpenAI names. They travel on to the engine. */
  params: Record<string, unknown>
}

export type Chat = Prompt & ChatSettings

export function textOf({ content }: Message): string {
  if (typeof content === 'string') return content
  return content?.map((part) => (part.type === 'text' ? part.text : '')).join('') ?? ''
}

export const hasImage = ({ content }: Message) =>
  Array.isArray(content) && content.some((part) => part.type === 'image_url')

/** Short enough for every provider's limit on call ids. */
export const newId = (prefix: string) => prefix + crypto.randomUUID().replaceAll('-', '').slice(0, 24)
