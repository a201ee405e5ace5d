import type { JsonSchema } from '../chat.ts'
import { isObject } from '../json.ts'

const MAPS = ['properties', 'patternProperties', '$defs', 'definitions']
const LISTS = ['anyOf', 'oneOf', 'allOf', 'prefixItems']
const SINGLES = ['items', 'additionalProperties', 'not']
const MAX_HOPS = 8

/** A copy of `schema` with `change` applied to each schema directly inside it. */
export function mapChildren(schema: JsonSchema, change: (child: unknown) => JsonSchema): JsonSchema {
  const copy = { ...schema }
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
  return both
}

/** One schema with its own `$ref` and `allOf` folded in. It guides repairs and prompts, and never decides validity. */
export function flattened(schema: unknown, root: JsonSchema, hops = { left: MAX_HOPS * MAX_HOPS }): JsonSchema {
  if (!isObject(schema) || hops.left-- < 0) return {}
  if (!schema.$ref && !schema.allOf) return schema
  const { $ref, allOf, ...own } = schema
  const parts = [pointedAt($ref, root), ...(Array.isArray(allOf) ? allOf : [])]
  return [...parts.map((part) => flattened(part, root, hops)), own].reduce(merged)
}

function pointedAt(reference: unknown, root: JsonSchema): unknown {
  if (typeof reference !== 'string' || !/^#(\/|$)/.test(reference)) return undefined
  let target: unknown = root
  for (const step of reference.split('/').slice(1)) {
    const key = step.replaceAll('~1', '/').replaceAll('~0', '~')
    target =
      typeof target === 'object' && target && Object.hasOwn(target, key) ? (target as JsonSchema)[key] : undefined
  }
  return target
}
