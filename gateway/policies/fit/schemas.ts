import type { JsonSchema, Tool, ToolSpec } from '../../../shared/chat.ts'
import { CONSTRAINTS, constraintsOf } from '../../../shared/schema/describe.ts'
import { flattened, mapChildren } from '../../../shared/schema/walk.ts'

/** Inlining can make a small schema huge, and a recursive one endless. */
const MAX_REFERENCES = 200
const MAX_RECURSION = 2
const objectSchemas = new WeakMap<ToolSpec, JsonSchema>()

/** Arguments are an object even where the schema leaves that out. */
export function schemaOf(tool: ToolSpec): JsonSchema {
  if (tool.parameters?.type === 'object') return tool.parameters
  const schema = objectSchemas.get(tool) ?? { ...tool.parameters, type: 'object' }
  objectSchemas.set(tool, schema)
  return schema
}

/** The schema without references, which engines and small models can't follow. */
export function inlined(root: JsonSchema): JsonSchema {
  let references = 0
  function inline(given: unknown, open: unknown[]): JsonSchema {
    const reference = (given as JsonSchema | null)?.$ref
    const { $defs, definitions, $schema, $id, ...schema } = flattened(given, root)
    const depth = open.filter((each) => each === reference).length
    if (reference && (depth >= MAX_RECURSION || ++references > MAX_REFERENCES)) return { type: schema.type }
    return mapChildren(schema, (child) => inline(child, reference ? [...open, reference] : open))
  }
  return inline(root, [])
}

/** Moves into descriptions what Ollama would leave out of the prompt. */
function restated(given: unknown): JsonSchema {
  const schema = given as JsonSchema
  const { oneOf, const: only, default: usual, ...rest } = mapChildren(schema, restated)
  const notes = [...constraintsOf(schema), ...(usual == null ? [] : [`default ${JSON.stringify(usual)}`])]
  const kept = Object.fromEntries(Object.entries(rest).filter(([keyword]) => !Object.hasOwn(CONSTRAINTS, keyword)))
  if (oneOf) kept.anyOf ??= oneOf
  if (only !== undefined) kept.enum = [only]
  if (notes.length) kept.description = `${schema.description ?? ''} (${notes.join(', ')})`.trimStart()
  return kept
}

export const restatedTool = ({ type, function: tool }: Tool): Tool => ({
  type,
  function: { ...tool, parameters: tool.parameters && restated(inlined(tool.parameters)) },
})
