import type { JsonSchema, Tool, ToolSpec } from '../../../shared/chat.ts'
import { asText } from '../../../shared/json.ts'
import { CONSTRAINTS, constraintsOf } from '../../../shared/schema/describe.ts'
import { flattened, mapChildren } from '../../../shared/schema/walk.ts'
import { scanned, spend } from '../../../shared/work.ts'

/** Inlining can make a small schema huge, and a recursive one endless. References may add this much to its size. */
const GROWTH = { factor: 8, characters: 32_000 }
const MAX_RECURSION = 2
const MAX_DEPTH = 32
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
  const sizes = new Map<JsonSchema, number>()
  const sizeOf = (schema: JsonSchema) =>
    sizes.get(schema) ?? sizes.set(schema, scanned(JSON.stringify(schema)).length).get(schema) ?? 0
  let room: number | undefined

  /** `open` are the references' targets that this schema lies within. */
  function inline(given: unknown, open: JsonSchema[], depth: number): JsonSchema {
    const within = [...open]
    const mayFollow = (target: JsonSchema) => {
      room ??= GROWTH.factor * sizeOf(root) + GROWTH.characters
      const isLooping = within.filter((each) => each === target).length >= MAX_RECURSION
      if (isLooping || depth > MAX_DEPTH || sizeOf(target) > room) return false
      room -= sizeOf(target)
      // What is added here is also written out, sent and read by the daemon.
      spend(2 * sizeOf(target) + within.push(target))
      return true
    }
    const { $defs, definitions, $schema, $id, ...schema } = flattened(given, root, mayFollow)
    return mapChildren(schema, (child) => inline(child, within, depth + 1))
  }
  return inline(root, [], 0)
}

/** Moves into descriptions what Ollama would leave out of the prompt. */
function restated(given: unknown): JsonSchema {
  const schema = given as JsonSchema
  const { oneOf, const: only, default: usual, ...rest } = mapChildren(schema, restated)
  const notes = [...constraintsOf(schema), ...(usual == null ? [] : [`default ${JSON.stringify(usual)}`])]
  const kept = Object.fromEntries(Object.entries(rest).filter(([keyword]) => !Object.hasOwn(CONSTRAINTS, keyword)))
  if (oneOf) kept.anyOf ??= oneOf
  if (only !== undefined) kept.enum = [only]
  if (notes.length) kept.description = `${asText(schema.description ?? '')} (${notes.join(', ')})`.trimStart()
  return kept
}

export const restatedTool = ({ type, function: tool }: Tool): Tool => ({
  type,
  function: { ...tool, parameters: tool.parameters && restated(inlined(tool.parameters)) },
})
