import * as z from 'zod'
import type { Chat, ChatSettings, Tool } from '../../../../shared/chat.ts'
import { asText, isObject } from '../../../../shared/json.ts'
import { MAX_NAME_CHARACTERS } from '../../../plan/checks.ts'
import { invalid, optional } from './fields.ts'
import { listOf } from './shapes.ts'

type Named = { name: string }
type Allowed = { mode: 'auto' | 'required'; tools: Named[] }

export const toolName = z.string().min(1).max(MAX_NAME_CHARACTERS)

export const functionTool = (spec: Tool['function']): Tool => ({ type: 'function', function: spec })

/** Reads the tools of Chat Completions and Ollama by hand, since agents send dozens with every turn. */
export function readTools(tools: unknown[] = []): Tool[] {
  return tools.flatMap((tool, index) => {
    if (!isObject(tool)) throw invalid(`tools.${index}`, 'expected an object')
    return (tool.type || 'function') === 'function' ? readFunction(tool.function, `tools.${index}.function`) : []
  })
}

function readFunction(spec: unknown, at: string): Tool {
  if (!isObject(spec)) throw invalid(at, 'expected an object')
  const { name, description, parameters, strict } = spec
  if (typeof name !== 'string' || !name) throw invalid(`${at}.name`, 'a tool needs a name')
  if (description != null && typeof description !== 'string') throw invalid(`${at}.description`, 'expected a string')
  if (parameters != null && !isObject(parameters)) throw invalid(`${at}.parameters`, 'expected a JSON Schema object')
  return functionTool({
    name,
    description: description ?? undefined,
    parameters: parameters ?? undefined,
    strict: strict === true || undefined,
  })
}

export const allowedTools = (named: z.ZodType<Named>) =>
  z.object({ mode: z.enum(['auto', 'required']), tools: listOf(named) })

/** OpenAI's `tool_choice`. Its two APIs differ in how they name a tool. */
export const choiceOf = (named: z.ZodType<Named>, allowed: z.ZodType<Allowed>) =>
  optional(
    z.union([z.enum(['auto', 'none', 'required']), named, allowed], 'expected auto, none, required or a function'),
  )

/**
 * Hosted tools, such as web search, run only at their vendor, and are passed over. With no other tool the request depends
 * on them, and a model would make up what they find.
 */
export function refuseIfOnlyHosted(given: unknown, kept: Tool[], choice?: unknown): void {
  const skipped = Array.isArray(given) && !kept.length && choice !== 'none' ? given : []
  const first = skipped.filter(isObject).find(({ type }) => type !== 'namespace')
  if (first)
    throw invalid(
      'tools',
      `${asText(first.type).slice(0, 80)} is a hosted tool, which hearthgate does not have, and the request has no other`,
    )
}

/** Engines refuse a tool setting that comes without tools, so those that ask for nothing are left out. */
export function toolFields(
  tools: Tool[],
  choice?: ChatSettings['toolChoice'] | Allowed,
  parallelCalls?: boolean,
): Pick<Chat, 'tools' | 'toolChoice' | 'parallelCalls'> {
  if (typeof choice === 'object' && 'mode' in choice) {
    const names = new Set(choice.tools.map(({ name }) => name))
    const kept = tools.filter((tool) => names.has(tool.function.name))
    return toolFields(kept, choice.mode, parallelCalls)
  }
  if (typeof choice === 'object' && !tools.some((tool) => tool.function.name === choice.name))
    throw invalid('tool_choice', `${choice.name} is not one of the request's function tools`)
  if (tools.length) return { tools, toolChoice: choice, parallelCalls }
  if (choice === 'required') throw invalid('tool_choice', 'a call is required, but there is no function tool')
  return {}
}
