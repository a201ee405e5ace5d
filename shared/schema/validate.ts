import { compileSchema, type JsonError, type SchemaNode } from 'json-schema-library'
import { LRUCache } from 'lru-cache'
import type { JsonSchema } from '../chat.ts'
import { bounded, type Measured, measured, spend } from '../work.ts'
import { MAX_ERRORS } from './charged.ts'
import { allowedBy } from './describe.ts'
import { DRAFTS } from './drafts.ts'

export interface Issue {
  kind: string
  /** Names the field and says what is allowed there. */
  message: string
}

const STEPS_A_CHARACTER = 4
/** Where a part is compiled within its root. No reference leads there. */
const PART_PATH = '#/$part'
const SHOWN_CHARACTERS = 60
const UNCHECKABLE: Issue = { kind: 'schema', message: 'the value is too complex to check, or the schema is broken' }

/** Steps stand in for memory here: these are some 20 MB. */
const byText = new LRUCache<string, Measured<SchemaNode>>({
  max: 1000,
  maxSize: 8_000_000,
  sizeCalculation: ({ steps }) => Math.ceil(steps),
})
const byObject = new WeakMap<JsonSchema, SchemaNode>()
const partsOf = new WeakMap<JsonSchema, WeakMap<JsonSchema, SchemaNode>>()

function parsed(text: string): JsonSchema {
  spend(text.length * STEPS_A_CHARACTER)
  return JSON.parse(text)
}

function compiled(schema: JsonSchema): SchemaNode {
  const node = byObject.get(schema)
  if (node) return node
  const text = JSON.stringify(schema)
  const cached = byText.get(text)
  // It is charged even if it is cached, so that a request's fate does not hang on earlier ones.
  if (cached) spend(cached.steps)
  const made = cached ?? measured(() => compileSchema(parsed(text), { drafts: DRAFTS }))
  // A schema with dynamic references grows with every use.
  if (!cached && !/"\$(dynamic|recursive)Ref"/.test(text)) byText.set(text, made)
  byObject.set(schema, made.result)
  return made.result
}

/** A part's references lead into its root, which is compiled only once however many parts are checked. */
function compiledPart(part: JsonSchema, root: JsonSchema): SchemaNode {
  const parts = partsOf.get(root) ?? new WeakMap()
  partsOf.set(root, parts)
  const known = parts.get(part)
  if (known) return known
  const { $defs, definitions, ...own } = part
  const node = compiled(root).compileSchema(parsed(JSON.stringify(own)), PART_PATH)
  parts.set(part, node)
  return node
}

/** Undefined if the value can't be checked, as under a broken schema. Throws if the running budget of work ends. */
function errorsOf(compile: () => SchemaNode, value: unknown): JsonError[] | undefined {
  try {
    return bounded(() => compile().validate(value).errors)
  } catch {
    // This throws again if the cause was the caller's budget.
    spend(0)
    return undefined
  }
}

/** Empty if the value fits. A value that can't be checked does not fit. */
export function checkAgainst(schema: JsonSchema, value: unknown): Issue[] {
  const errors = errorsOf(() => compiled(schema), value)
  return errors?.slice(0, MAX_ERRORS).map(issueOf) ?? [UNCHECKABLE]
}

export const fitsPart = (part: JsonSchema, root: JsonSchema, value: unknown) =>
  errorsOf(() => compiledPart(part, root), value)?.length === 0

function issueOf(error: JsonError): Issue {
  const { code, data } = error
  const kind = String(code).replace(/-error$/, '')
  const path = data.pointer.split('/').slice(1)
  const schema = data.schema as JsonSchema
  const properties = (schema.properties ?? {}) as JsonSchema
  if (kind === 'required-property') {
    const allowed = allowedBy(properties[String(data.key)])
    return { kind: 'required', message: `${[...path, data.key].join('.')} is missing${allowed && ` (${allowed})`}` }
  }
  const field = path.join('.') || 'the value'
  if (kind === 'no-additional-properties')
    return {
      kind: 'extra',
      message: `${field} is not allowed (use only: ${Object.keys(properties).join(', ') || 'nothing'})`,
    }
  const allowed =
    /^(type|enum|const|pattern|format|any-of|one-of|unique|multiple-of|exclusive|m..imum|m..-[il])/.test(kind) &&
    allowedBy(schema)
  if (!allowed) return { kind, message: `${field}: ${error.message.slice(0, 200)}` }
  const shown = JSON.stringify(data.value) ?? ''
  const given = shown.length > SHOWN_CHARACTERS ? `${shown.slice(0, SHOWN_CHARACTERS).toWellFormed()}…` : shown
  return { kind, message: `${field} must be ${allowed}, not ${given}` }
}
