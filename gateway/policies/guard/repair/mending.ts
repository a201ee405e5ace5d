import type { JsonSchema } from '../../../../shared/chat.ts'
import type { History } from '../history.ts'

/** What each kind of repair can ask of the mending that it is a part of. */
export interface Mending {
  /** A code for each kind of change. */
  readonly repairs: Set<string>
  readonly history: History
  /** The tool's name, which models wrap around its arguments. */
  readonly name: string
  flat(schema: unknown): JsonSchema
  fits(value: unknown, schema: JsonSchema): boolean
  note<T>(repair: string, value: T): T
  /** `key` is the name that the value stands under. */
  mend(value: unknown, schema: unknown, key?: string): unknown
}
