// The library works these two keywords out by merging schemas, which can take any amount of work that nothing counts.
import { isSchemaNode, type JsonSchemaValidatorParams, type Keyword, type SchemaNode } from 'json-schema-library'
import { isObject } from '../json.ts'
import { NODE_STEPS, spend } from '../work.ts'

type Visit = Pick<JsonSchemaValidatorParams, 'node' | 'data' | 'pointer' | 'path'>

const errorsAt = (node: SchemaNode, data: unknown, pointer: string, path: Visit['path']) =>
  node.validate(data, pointer, [...(path ?? [])]).errors

/** The schema and every part of it that describes this same value and holds for it. */
function applied(node: SchemaNode, visit: Visit): SchemaNode[] {
  const { data, pointer, path = [] } = visit
  spend(4 * NODE_STEPS + path.length)
  const holds = (part: SchemaNode) => !errorsAt(part, data, pointer, path).length
  const within = [...path, { pointer, node }]
  const target = node.resolveRef({ pointer, path: within })
  const dependent = Object.entries(node.dependentSchemas ?? {}).filter(([key]) => Object.hasOwn(Object(data), key))
  const parts = [
    target !== node && target,
    ...(node.allOf ?? []),
    ...[...(node.anyOf ?? []), ...(node.oneOf ?? [])].filter(holds),
    ...(node.if ? (holds(node.if) ? [node.if, node.then] : [node.else]) : []),
    ...dependent.map(([, part]) => part),
  ]
  return [node, ...parts.filter(isSchemaNode).flatMap((part) => applied(part, { ...visit, path: within }))]
}

const coversProperty = ({ schema, patternProperties }: SchemaNode, key: string) =>
  schema.additionalProperties !== undefined ||
  Object.hasOwn(schema.properties ?? {}, key) ||
  !!patternProperties?.some(({ pattern }) => pattern.test(key))

function coversItem({ schema, contains }: SchemaNode, index: string, item: unknown): boolean {
  // Draft 2019 writes a tuple as `items`, and the rest as `additionalItems`.
  const [tuple, rest] = Array.isArray(schema.items)
    ? [schema.items, schema.additionalItems]
    : [schema.prefixItems, schema.items]
  return rest !== undefined || Number(index) < tuple?.length || !!contains?.validate(item).valid
}

function forTheRest(
  keyword: 'unevaluatedProperties' | 'unevaluatedItems',
  appliesTo: (data: unknown) => boolean,
  covers: (node: SchemaNode, key: string, value: unknown) => boolean,
): Keyword {
  return {
    id: keyword,
    keyword,
    parse(node) {
      node[keyword] = node.compileSchema(node.schema[keyword], `${node.evaluationPath}/${keyword}`)
    },
    addValidate: ({ schema }) => schema[keyword] !== undefined,
    validate(visit) {
      const { node, data, pointer, path } = visit
      if (!appliesTo(data)) return undefined
      const parts = applied(node, visit)
      if (parts.some((part, index) => index && part.schema[keyword] !== undefined)) return undefined
      return Object.entries(data as object).flatMap(([key, value]) => {
        spend(NODE_STEPS + 4 * parts.length)
        if (parts.some((part) => covers(part, key, value))) return []
        return errorsAt(node[keyword] as SchemaNode, value, `${pointer}/${key}`, path)
      })
    },
  }
}

export const UNEVALUATED = [
  forTheRest('unevaluatedProperties', isObject, coversProperty),
  forTheRest('unevaluatedItems', Array.isArray, coversItem),
]
