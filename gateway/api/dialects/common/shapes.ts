// Zod schemas for the lists of tagged blocks that requests are made of.
import * as z from 'zod'
import { list, object, optional } from './fields.ts'

function parseWithin<T>(context: z.RefinementCtx, schema: z.ZodType<T>, value: unknown, ...at: number[]): T {
  const result = schema.safeParse(value)
  if (result.success) return result.data
  const [issue] = result.error.issues
  context.addIssue({ code: 'custom', message: issue?.message, path: [...at, ...(issue?.path ?? [])] })
  return z.NEVER
}

/** Stops at the first mistake, where `z.array` would build an issue for each of millions of items. */
export const listOf = <T>(item: z.ZodType<T>) =>
  list.transform((values, context) => {
    const items: T[] = []
    for (let at = 0; at < values.length && !context.issues.length; at++)
      items.push(parseWithin(context, item, values[at], at))
    return items
  })

/** A list for which a string may stand, as its only item. */
export const textOrList = <T>(item: z.ZodType<T>, fromText: (text: string) => unknown = (text) => text) =>
  z.preprocess((value) => (typeof value === 'string' ? [fromText(value)] : value), listOf(item))

export const stopWords = optional(textOrList(z.string()))

/** A list whose items each give any number of results. */
export const flat = <T>(lists: z.ZodType<T[][]>) => lists.transform((each) => each.flat())

/** Reads an object by its `type`. `default` reads one that has none, and `other` one of a type not listed. */
export const byType = <T>(readers: Record<string, z.ZodType<T>> & { other: z.ZodType<T> }) =>
  object.transform((value, context) => {
    const type = value.type ?? 'default'
    const reader = typeof type === 'string' && Object.hasOwn(readers, type) ? readers[type] : undefined
    return parseWithin(context, reader ?? readers.other, value)
  })

export const skipped = z.unknown().transform((): never[] => [])

export const unsupported = (why: string) => z.never(why)
