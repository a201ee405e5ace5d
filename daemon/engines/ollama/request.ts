import { type ChatSettings, type Message, type Part, type ToolCall, textOf } from '../../../shared/chat.ts'
import { argumentsObject } from '../../../shared/json.ts'
import { safeParams } from '../params.ts'
import { parsePrompt, textBeforeCursor } from '../prompt.ts'
import { softened, softenedTool, toolsAllowed } from '../schemas.ts'

export function samplingOptions({ params, maxTokens }: ChatSettings) {
  const { stop, repetition_penalty, ...options } = safeParams(params)
  return {
    repeat_penalty: repetition_penalty,
    ...options,
    stop: typeof stop === 'string' ? [stop] : stop,
    num_predict: maxTokens,
  }
}

export const formatOf = ({ format }: ChatSettings) =>
  format && (format.type === 'json' ? 'json' : softened(format.schema))

/** The fields of /api/generate that hold the prompt. Filling before a suffix needs the model's template. */
export const generateFields = (prompt: Uint8Array, { suffix, raw }: NonNullable<ChatSettings['fill']>) => ({
  prompt: textBeforeCursor(prompt),
  suffix,
  raw: raw && !suffix,
})

/** The fields of /api/chat that hold the prompt. */
export function chatFields(prompt: Uint8Array, { toolChoice }: ChatSettings) {
  const { messages, tools } = parsePrompt(prompt)
  const toolOfCall = new Map<string | undefined, string>()
  const native = (message: Message) => {
    const { role, content, tool_calls: calls, tool_call_id } = message
    for (const call of calls ?? []) toolOfCall.set(call.id, call.function.name)
    return {
      role,
      content: textOf(message),
      images: Array.isArray(content) ? content.flatMap(base64Image) : undefined,
      thinking: message.reasoning_content,
      tool_calls: calls?.map(nativeCall),
      tool_call_id,
      tool_name: role === 'tool' ? (toolOfCall.get(tool_call_id) ?? message.name) : undefined,
    }
  }
  return { messages: messages.map(native), tools: toolsAllowed(tools, toolChoice)?.map(softenedTool) }
}

const base64Image = (part: Part) =>
  part.type === 'image_url' ? [part.image_url.url.slice(part.image_url.url.indexOf(',') + 1)] : []

const nativeCall = ({ id, function: call }: ToolCall) => ({
  id,
  function: { name: call.name, arguments: argumentsObject(call.arguments) },
})
