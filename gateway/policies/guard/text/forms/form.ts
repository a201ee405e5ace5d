import type { Toolbox } from '../../toolbox.ts'
import type { Cursor } from '../cursor.ts'

/** A call as the model wrote it, before any check. */
export interface WrittenCall {
  name: string
  /** An object, if the model did well. */
  input: unknown
}

/** Reads one way of writing calls, or throws NO. `marked` says that a model's own call token came before. */
export type Form = (cursor: Cursor, tools: Toolbox, marked: boolean) => WrittenCall[]

export const NAME = /[\w.-]*/y
