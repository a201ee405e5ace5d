import { z } from 'zod'
import type { Chat, Tool } from '../../../shared/chat.ts'
import { check } from '../../http/json.ts'
import { effort, invalid, isObject, list, optional, paramsOf, refused, tokenLimit } from '../common/fields.ts'
import { functionTool, toolFields } from '../common/tools.ts'
import { readMessages } from './messages.ts'
import { completionFields, noLogprobs, plainFormat, schemaFormat, schemaSpec } from './settings.ts'

const named = z.object({ function: z.object({ name: z.string() }) }).transform((choice) => choice.function)
const allowed = z.object({ allowed_tools: z.object({ mode: z.enum(['auto', 'required']), tools: z.array(named) }) })
const toolChoice = z.union([z.enum(['auto', 'none', 'required']), named, allowed], {
  error: 'expected auto, none, required or a function',
})

const jsonSchemaFormat = z
  .object({ type: z.literal('json_schema'), json_schema: schemaSpec })
  .transform((format) => schemaFormat(format.json_schema))

const noAudio = 'only text can be written, not audio'
const noFunctions = refused('this field is obsolete: send tools and tool_choice')

const request = z.looseObject({
  ...completionFields,
  messages: list,
  tools: optional(list),
  tool_choice: optional(toolChoice),
  parallel_tool_calls: optional(z.boolean()),
  response_format: optional(z.discriminatedUnion('type', [plainFormat, jsonSchemaFormat])),
  max_completion_tokens: tokenLimit,
  reasoning_effort: effort,
  think: effort,
  top_logprobs: noLogprobs,
  audio: refused(noAudio),
  modalities: refused(noAudio, (kinds) => Array.isArray(kinds) && kinds.every((kind) => kind === 'text')),
  functions: noFunctions,
  function_call: noFunctions,
})

function readTools(tools: unknown[] = []): Tool[] {
  return tools.flatMap((tool, index) => {
    if (!isObject(tool)) throw invalid(`tools.${index}`, 'expected an object')
    return (tool.type ?? 'function') === 'function' ? functionTool(tool.function, `tools.${index}.function`) : []
  })
}

/** Reads Chat Completions' list of tools, which Ollama's API shares. */
export function chatTools(given?: unknown[], choice?: z.infer<typeof toolChoice>, parallelCalls?: boolean) {
  const tools = readTools(given)
  if (typeof choice !== 'object' || 'name' in choice) return toolFields(tools, choice, parallelCalls)
  const names = new Set(choice.allowed_tools.tools.map(({ name }) => name))
  const kept = tools.filter((tool) => names.has(tool.function.name))
  return toolFields(kept, choice.allowed_tools.mode, parallelCalls)
}

export function readChatRequest(body: unknown): { chat: Chat; stream: boolean; withUsage: boolean } {
  const {
    model,
    messages,
    stream = false,
    stream_options: streamOptions,
    tools,
    tool_choice: choice,
    parallel_tool_calls: parallelCalls,
    response_format: format,
    max_tokens: maxTokens,
    max_completion_tokens: maxCompletionTokens,
    reasoning_effort: reasoningEffort,
    think,
    ...params
  } = check(request, body)
  const chat = {
    model,
    messages: readMessages(messages),
    ...chatTools(tools, choice, parallelCalls),
    format,
    maxTokens: maxCompletionTokens ?? maxTokens,
    think: reasoningEffort ?? think,
    params: paramsOf(params),
  }
  return { chat, stream, withUsage: streamOptions?.include_usage === true }
}
