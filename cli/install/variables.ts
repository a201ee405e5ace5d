import type * as z from 'zod'
import { parseConfig } from '../../shared/config/parse.ts'

/** The environment variables that a config reads for the keys of `schema`. Throws what loading it would. */
export function variablesOf(schema: z.ZodObject, text: string, source: string): Record<string, string> {
  const used: Record<string, string> = {}
  const watched = new Proxy(process.env, {
    get(env, name: string) {
      if (env[name] !== undefined) used[name] = env[name]
      return env[name]
    },
  })
  parseConfig(schema, text, source, watched)
  return used
}
