// Makes the validator charge all that it does to the running budget of work, and keep little in memory meanwhile.
// It relies on how json-schema-library works inside, which is why package.json pins the version.
import { type Draft, isSchemaNode, type JsonError, type Keyword, type SchemaNode } from 'json-schema-library'
import { asText, isObject } from '../json.ts'
import { NODE_STEPS, spend, spendOnCharacters } from '../work.ts'

/** No more are ever shown. */
export const MAX_ERRORS = 8
/** A compiled part takes more than a kilobyte, so these bound memory as well as time. */
const COMPILE_STEPS = { part: 900, key: 100, pathCharacter: 3 }

/** The library runs every keyword named `$ref` on every part. This one comes before any that compiles a child. */
const chargedCompiling: Keyword = {
  id: 'charged-compiling',
  keyword: '$ref',
  parse(node) {
    const { part, key, pathCharacter } = COMPILE_STEPS
    const { compileSchema, context } = node
    spend(key * Object.keys(node.schema).length)
    // Its warnings of unknown keywords are never read.
    node.createAnnotation = () => undefined as never
    node.compileSchema = (schema, path = '', ...rest) => {
      spend(part + pathCharacter * (path.length + (node.$id?.length ?? 0) + (context.rootNode.$id?.length ?? 0)))
      return compileSchema.call(node, schema, path, ...rest)
    }
  },
}

/** These extensions of the library would let a caller have any amount of text written, or of schemas merged. */
const withoutExtension = (keyword: string): Keyword => ({
  id: keyword,
  keyword,
  parse: ({ schema }) => void delete schema[keyword],
})

/** The library compiles a reference's target anew at every visit, and keeps each copy. */
function resolvingOnce(node: SchemaNode): void {
  const { $ref, context, schema, resolveRef } = node
  const isDynamic = schema.$dynamicRef || schema.$recursiveRef
  if ($ref === undefined && !isDynamic) return
  node.resolveRef = (where) => {
    const known = !isDynamic && $ref !== undefined && Object.hasOwn(context.refs, $ref) && context.refs[$ref]
    if (known) return known
    spend(4 * NODE_STEPS * (where?.path?.length ?? 1))
    const target = resolveRef.call(node, where)
    if (!isSchemaNode(target)) return target
    spend(JSON.stringify(target.schema).length)
    if (!isDynamic && $ref !== undefined) context.refs[$ref] = target
    return target
  }
}

const widthOf = (value: unknown) =>
  typeof value === 'string'
    ? value.length / 8
    : Array.isArray(value)
      ? value.length
      : isObject(value)
        ? Object.keys(value).length
        : 0

function chargedKeyword(original: Keyword): Keyword {
  const { keyword, validate } = original
  if (!validate) return original
  return {
    ...original,
    parse(node) {
      const errors = original.parse?.(node)
      if (keyword === '$ref') resolvingOnce(node)
      return errors
    },
    validate(params) {
      const { node, data, path = [] } = params
      spend(NODE_STEPS + 2 * widthOf(data) + (keyword === 'enum' ? 0 : 4 * widthOf(node.schema[keyword])))
      const depth = path.length
      const found = validate(params as never)
      // The library only ever adds to the path.
      path.length = depth
      if (!Array.isArray(found) || found.length <= MAX_ERRORS) return found
      return (found.flat(Infinity) as JsonError[]).filter((each) => each?.type === 'error').slice(0, MAX_ERRORS)
    },
  }
}

/** Writing a message costs as much as the value is long, and few are read. So each is written only when it is read. */
function lazyErrors({ errors }: Draft): Draft['errors'] {
  const lazy = Object.entries(errors).map(([code, template]) => [
    code,
    (data: Record<string, unknown>) => {
      spend(NODE_STEPS)
      if (typeof data.value === 'string') spendOnCharacters(data.value.length)
      return {
        type: 'error',
        code,
        data,
        get message() {
          return String(template).replace(/\{\{(\w+)\}\}/g, (_, key: string) => asText(data[key] ?? ''))
        },
      }
    },
  ])
  return Object.fromEntries(lazy)
}

export const charged = (draft: Draft): Draft => ({
  ...draft,
  keywords: [
    chargedCompiling,
    ...['errorMessages', 'oneOfProperty'].map(withoutExtension),
    ...draft.keywords.map(chargedKeyword),
  ],
  errors: lazyErrors(draft),
})
