import type { Chat, ChatSettings, Tool } from '../../../shared/chat.ts'
import { invalid, isObject } from './fields.ts'

/** Checks a function's description, under OpenAI's field names, without copying it. */
export function functionTool(spec: unknown, at: string): Tool {
  if (!isObject(spec)) throw invalid(at, 'expected an object')
  const { name, description, parameters, strict } = spec
  if (typeof name !== 'string' || !name) throw invalid(`${at}.name`, 'a tool needs a name')
  if (description != null && typeof description !== 'string') throw invalid(`${at}.description`, 'expected a string')
  if (parameters != null && !isObject(parameters)) throw invalid(at, "a tool's schema must be a JSON Schema object")
  return {
    type: 'function',
    function: {
      name,
      description: description ?? undefined,
      parameters: parameters ?? undefined,
      strict: strict === true || undefined,
    },
  }
}

/** Engines refuse a tool setting that comes without tools, so those that ask for nothing are left out. */
export function toolFields(
  tools: Tool[],
  toolChoice?: ChatSettings['toolChoice'],
  parallelCalls?: boolean,
): Pick<Chat, 'tools' | 'toolChoice' | 'parallelCalls'> {
  if (typeof toolChoice === 'object' && !tools.some((tool) => tool.function.name === toolChoice.name))
    throw invalid('tool_choice', `${toolChoice.name} is not one of the request's function tools`)
  if (tools.length) return { tools, toolChoice, parallelCalls }
  if (toolChoice === 'required') throw invalid('tool_choice', 'a call is required, but there is no function tool')
  return {}
}
