import type * as z from 'zod'
import { Fault } from '../shared/faults.ts'

/** A mistake is reported under the flag's name as it is typed. */
export function readFlags<T>(schema: z.ZodType<T>, given: unknown): T {
  const { data, error } = schema.safeParse(given)
  if (!error) return data
  const [issue] = error.issues
  const flag = String(issue?.path[0]).replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)
  throw new Fault('setup', `--${flag}: ${issue?.message}`)
}
