import { compileSchema, type JsonError, type SchemaNode, type ValidationPath } from 'json-schema-library'
import { LRUCache } from 'lru-cache'
import type { JsonSchema } from '../chat.ts'
import { allowedBy } from './describe.ts'
import { DRAFTS } from './drafts.ts'

export interface Issue {
  kind: string
  /** Names the field and says what is allowed there. */
  message: string
}

/** References can make a small schema take exponential time. */
const FREE_STEPS = 5000
const STEPS_A_CHARACTER = 2
const MAX_ISSUES = 8
const SHOWN_CHARACTERS = 60

const byText = new LRUCache<string, SchemaNode>({
  max: 1000,
  maxSize: 2_000_000,
  sizeCalculation: (_, text) => text.length,
})
const byObject = new WeakMap<JsonSchema, SchemaNode>()

function compiled(schema: JsonSchema): SchemaNode {
  let node = byObject.get(schema)
  if (node) return node
  const text = JSON.stringify(schema)
  node = byText.get(text)
  if (!node) {
    node = compileSchema(JSON.parse(text), { drafts: DRAFTS })
    byText.set(text, node)
  }
  byObject.set(schema, node)
  return node
}

/** The validator adds an entry to its path for each step that it takes. */
function limitedPath(value: unknown): ValidationPath {
  const path: ValidationPath = []
  let forSize: number | undefined
  path.push = (step) => {
    if (path.length > FREE_STEPS) {
      forSize ??= STEPS_A_CHARACTER * JSON.stringify(value).length
      if (path.length > FREE_STEPS + forSize) throw new RangeError('too many steps')
    }
    path[path.length] = step
    return path.length
  }
  return path
}

/** Empty if the value fits. A value that can't be checked does not fit. */
export function checkAgainst(schema: JsonSchema, value: unknown): Issue[] {
  try {
    return compiled(schema).validate(value, '#', limitedPath(value)).errors.slice(0, MAX_ISSUES).map(issueOf)
  } catch {
    return [{ kind: 'schema', message: 'the value is too complex to check, or the schema is broken' }]
  }
}

function issueOf({ code, data, message }: JsonError): Issue {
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
  if (!allowed) return { kind, message: `${field}: ${message.slice(0, 200)}` }
  const shown = JSON.stringify(data.value) ?? ''
  const given = shown.length > SHOWN_CHARACTERS ? `${shown.slice(0, SHOWN_CHARACTERS).toWellFormed()}…` : shown
  return { kind, message: `${field} must be ${allowed}, not ${given}` }
}
