import type { JsonSchema } from '../chat.ts'
import { isObject } from '../json.ts'
import { NODE_STEPS, spend } from '../work.ts'

const MAPS = ['properties', 'patternProperties', '$defs', 'definitions']
const LISTS = ['anyOf', 'oneOf', 'allOf', 'prefixItems']
const SINGLES = ['items', 'additionalProperties', 'not']
const MAX_HOPS = 64

/** A copy of `schema` with `change` applied to each schema directly inside it. */
export function mapChildren(schema: JsonSchema, change: (child: unknown) => JsonSchema): JsonSchema {
  const copy = { ...schema }
  spend(NODE_STEPS * Object.keys(copy).length)
  for (const key of MAPS) {
    const map = schema[key]
    if (isObject(map)) copy[key] = Object.fromEntries(Object.entries(map).map(([name, child]) => [name, change(child)]))
  }
  for (const key of LISTS) if (Array.isArray(schema[key])) copy[key] = schema[key].map((child) => change(child))
  for (const key of SINGLES) if (isObject(schema[key])) copy[key] = change(schema[key])
  return copy
}

export const propertiesOf = ({ properties }: JsonSchema) => (isObject(properties) ? properties : {})

export const requiredOf = ({ required }: JsonSchema): unknown[] => (Array.isArray(required) ? required : [])

export function merged(base: JsonSchema, over: JsonSchema): JsonSchema {
  const both = { ...base, ...over }
  if (base.properties && over.properties) both.properties = { ...propertiesOf(base), ...propertiesOf(over) }
  if (base.required && over.required) both.required = [...new Set([...requiredOf(base), ...requiredOf(over)])]
  spend(NODE_STEPS * (Object.keys(both).length + Object.keys(propertiesOf(both)).length) + requiredOf(both).length)
  return both
}

/**
 * One schema with its own `$ref` and `allOf` folded in. It guides repairs and prompts, and never decides validity.
 * `mayFollow` is asked about each reference, however deep in an `allOf` it stands. Of one refused, only the type is kept.
 */
export function flattened(given: unknown, root: JsonSchema, mayFollow?: (target: JsonSchema) => boolean): JsonSchema {
  let hops = 0
  function fold(schema: unknown): JsonSchema {
    spend(1)
    if (!isObject(schema) || ++hops > MAX_HOPS) return {}
    if (!schema.$ref && !schema.allOf) return schema
    const { $ref, allOf, ...own } = schema
    const target = pointedAt($ref, root)
    const pointed = isObject(target) && mayFollow?.(target) === false ? { type: target.type } : target
    return [...[pointed, ...(Array.isArray(allOf) ? allOf : [])].map(fold), own].reduce(merged)
  }
  return fold(given)
}

function pointedAt(reference: unknown, root: JsonSchema): unknown {
  if (typeof reference !== 'string' || !/^#(\/|$)/.test(reference)) return undefined
  spend(reference.length)
  let target: unknown = root
  for (const step of reference.split('/').slice(1)) {
    const key = step.replaceAll('~1', '/').replaceAll('~0', '~')
    target =
      typeof target === 'object' && target && Object.hasOwn(target, key) ? (target as JsonSchema)[key] : undefined
  }
  return target
}
