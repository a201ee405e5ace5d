// Softens the parts of a JSON Schema that engines choke on. The gateway still checks answers against the original.
import type { ChatSettings, JsonSchema, Tool } from '../../shared/chat.ts'

const SCHEMA_MAPS = ['properties', 'patternProperties', '$defs', 'definitions']
const SCHEMA_LISTS = ['anyOf', 'oneOf', 'allOf', 'prefixItems']
const SINGLE_SCHEMAS = ['items', 'additionalProperties', 'not']

/** Classes such as \d, lookarounds, lazy repeats and inner anchors fail, disable the grammar or crash the server. */
const BEYOND_GRAMMARS = /\\[^.\\[\]()|{}*+?]|\(\?|[*+?}]\?|(?<!\[)\^|\$/

const fitsGrammar = (pattern: string) => /^\^.*\$$/.test(pattern) && !BEYOND_GRAMMARS.test(pattern.slice(1, -1))

export const isObject = (value: unknown): value is JsonSchema =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

/** For engines built on llama.cpp's grammars. A pattern that they can't take moves into the description. */
export function softened(schema: unknown): JsonSchema {
  if (!isObject(schema)) return {}
  const soft = { ...schema }
  const { pattern, description } = schema
  if (typeof pattern === 'string' && !fitsGrammar(pattern)) {
    soft.pattern = undefined
    soft.description = `${description ?? ''} (pattern: ${pattern})`.trimStart()
  }
  for (const key of SCHEMA_MAPS) {
    const map = schema[key]
    if (isObject(map)) soft[key] = Object.fromEntries(Object.entries(map).map(([name, sub]) => [name, softened(sub)]))
  }
  for (const key of SCHEMA_LISTS) if (Array.isArray(schema[key])) soft[key] = schema[key].map(softened)
  for (const key of SINGLE_SCHEMAS) if (isObject(schema[key])) soft[key] = softened(schema[key])
  return soft
}

export const softenedTool = ({ type, function: tool }: Tool): Tool => ({
  type,
  function: { ...tool, parameters: tool.parameters && softened(tool.parameters) },
})

/** For engines that ignore `tool_choice`: the model is shown only what it may call. */
export function toolsAllowed(tools: Tool[] | undefined, choice: ChatSettings['toolChoice']): Tool[] | undefined {
  if (choice === 'none') return undefined
  return typeof choice === 'object' ? tools?.filter((tool) => tool.function.name === choice.name) : tools
}
