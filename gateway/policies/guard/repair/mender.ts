import type { JsonSchema } from '../../../../shared/chat.ts'
import { asText, canonical, isObject } from '../../../../shared/json.ts'
import { fitsPart } from '../../../../shared/schema/validate.ts'
import { flattened, merged } from '../../../../shared/schema/walk.ts'
import { NODE_STEPS, scanned, spend } from '../../../../shared/work.ts'
import type { History } from '../history.ts'
import { literalIn } from '../text/literal.ts'
import { unechoed } from './echo.ts'
import type { Mending } from './mending.ts'
import { mendObject } from './objects.ts'
import { isBlank, mendScalar } from './scalars.ts'

const MAX_DEPTH = 64

/** Moves a value toward its schema, by changes that have only one reading. The result still has to be checked. */
export class Mender implements Mending {
  readonly repairs = new Set<string>()
  readonly history: History
  readonly name: string
  readonly #root: JsonSchema
  /** The same part is met for each item of a list. As one object, it is compiled only once. */
  readonly #flat = new Map<unknown, JsonSchema>()
  readonly #branches = new Map<JsonSchema, JsonSchema[] | undefined>()
  #depth = 0

  constructor(root: JsonSchema, history: History, name = '') {
    this.#root = root
    this.history = history
    this.name = name
  }

  flat(schema: unknown): JsonSchema {
    const flat = this.#flat.get(schema) ?? flattened(schema, this.#root)
    this.#flat.set(schema, flat)
    return flat
  }

  fits(value: unknown, schema: JsonSchema): boolean {
    return fitsPart(schema, this.#root, JSON.parse(scanned(JSON.stringify(value))))
  }

  note<T>(repair: string, value: T): T {
    this.repairs.add(repair)
    return value
  }

  mend(value: unknown, given: unknown, key = ''): unknown {
    if (this.#depth > MAX_DEPTH) return value
    spend(4 * NODE_STEPS)
    this.#depth++
    const mended = this.#mend(value, this.flat(given), key)
    this.#depth--
    return mended
  }

  #mend(given: unknown, schema: JsonSchema, key: string): unknown {
    const branches = this.#branchesOf(schema)
    if (branches) return this.#choose(given, schema, branches, key)
    if (schema.type === 'object' || (!schema.type && schema.properties)) return mendObject(this, given, schema, key)
    if (!schema.type && !schema.enum && !('const' in schema)) return given
    const value = isObject(given) ? unechoed(this, given, schema, key) : given
    return schema.type === 'array' ? this.#mendArray(value, schema, key) : mendScalar(this, value, schema)
  }

  #branchesOf(schema: JsonSchema): JsonSchema[] | undefined {
    if (!this.#branches.has(schema)) {
      const { anyOf, oneOf, ...common } = schema
      const branches = anyOf ?? oneOf ?? (Array.isArray(schema.type) && schema.type.map((type) => ({ type })))
      this.#branches.set(
        schema,
        Array.isArray(branches) ? branches.map((each) => merged(common, this.flat(each))) : undefined,
      )
    }
    return this.#branches.get(schema)
  }

  #choose(value: unknown, schema: JsonSchema, branches: JsonSchema[], key: string): unknown {
    if (this.fits(value, schema)) return value
    const readings = branches.map((branch) => this.mend(value, branch, key)).filter((each) => this.fits(each, schema))
    return new Set(readings.map(canonical)).size === 1 ? readings[0] : value
  }

  #mendArray(value: unknown, schema: JsonSchema, key: string): unknown {
    const list = Array.isArray(value) ? value : this.#asList(value, this.flat(schema.items))
    const { items, prefixItems = items } = schema
    const schemaAt = (index: number) => (Array.isArray(prefixItems) ? (prefixItems[index] ?? items) : items)
    return list?.map((item, index) => this.mend(item, schemaAt(index), key)) ?? value
  }

  #asList(value: unknown, items: JsonSchema): unknown[] | undefined {
    if (isBlank(value)) return undefined
    if (isObject(value) && items.type !== 'object') return undefined
    if (typeof value !== 'string') return this.note('type', [value])
    if (/^\s*[[(]/.test(value)) {
      const decoded = literalIn(value)
      return Array.isArray(decoded) ? this.note('double_encoding', decoded) : undefined
    }
    if (!/[,;\n、，]/.test(value) || items.type === 'object') return this.note('type', [value])
    // A comma may belong to free text, and "1,200" may be one number.
    const isClosed = items.enum || items.format === 'email' || /^(integer|number)$/.test(asText(items.type))
    return isClosed && !/\d,\d{3}/.test(value) ? this.note('type', value.split(/\s*,\s*/)) : undefined
  }
}
