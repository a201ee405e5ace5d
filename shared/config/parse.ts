import { parse } from 'yaml'
import type * as z from 'zod'
import { Fault } from '../faults.ts'
import { wholeConfig } from './schema.ts'

type Env = Record<string, string | undefined>
type Path = PropertyKey[]

const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

type Mistake = (path: Path, fix: string) => Fault

export const mistakeIn =
  (source: string): Mistake =>
  (path, fix) =>
    new Fault('setup', [source, path.join('.'), fix].filter(Boolean).join(': '))

/** Reads the keys that `schema` has. The other half's keys are passed over, so its secrets need not be set here. */
export function readConfig<Schema extends z.ZodObject>(schema: Schema, text: string, source: string, env: Env) {
  const mistake = mistakeIn(source)

  const expand = (value: unknown, path: Path): unknown => {
    if (path.length > 32) throw mistake(path.slice(0, 2), 'it is nested too deeply')
    if (Array.isArray(value)) return value.map((item, index) => expand(item, [...path, index]))
    if (isMap(value)) {
      // A key with nothing after it is what remains when its lines are commented out.
      const written = Object.entries(value).filter(([, item]) => item !== null)
      return Object.fromEntries(written.map(([key, item]) => [key, expand(item, [...path, key])]))
    }
    if (typeof value !== 'string') return value
    return value.replace(/\$\{(\w+)\}/g, (_, name: string) => {
      if (env[name] === undefined) throw mistake(path, `set the environment variable ${name}`)
      return env[name]
    })
  }

  let all: unknown
  try {
    all = parse(text, { logLevel: 'error' }) ?? {}
  } catch (error) {
    // The lines after the first quote the file, which may hold a key.
    throw mistake([], `not valid YAML: ${(error as Error).message.split('\n')[0]?.replace(/:$/, '')}`)
  }
  if (!isMap(all)) throw mistake([], 'write it as "key: value" lines')

  const own = Object.entries(all).filter(([key]) => key in schema.shape || !(key in wholeConfig.shape))
  const values = expand(Object.fromEntries(own), []) as Record<string, unknown>
  return { values, config: checkConfig(schema, values, mistake) }
}

export const parseConfig = <Schema extends z.ZodObject>(schema: Schema, text: string, source: string, env: Env) =>
  readConfig(schema, text, source, env).config

export function checkConfig<Schema extends z.ZodObject>(
  schema: Schema,
  values: unknown,
  mistake: Mistake,
): z.output<Schema> {
  const result = schema.safeParse(values, { error: (issue) => explain(issue, schema) })
  if (result.success) return result.data
  const issues = result.error.issues.flatMap(ofFittingForm)
  // A misspelt key also makes a required one go missing; the misspelling is the cause.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0]
  const key = issue?.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : []
  throw mistake([...(issue?.path ?? []), ...key], issue?.message ?? '')
}

/** Where a key takes several forms, and the value has one of them, the mistake is inside that. */
function ofFittingForm(issue: z.core.$ZodIssue): z.core.$ZodIssue[] {
  const isInside = ({ path, code }: z.core.$ZodIssue) => path.length > 0 || code === 'unrecognized_keys'
  const inner = issue.code === 'invalid_union' && issue.errors.find((form) => form.every(isInside))
  return inner ? inner.map((each) => ({ ...each, path: [...issue.path, ...each.path] })) : [issue]
}

function explain(issue: z.core.$ZodRawIssue, top: z.ZodType): string | undefined {
  if (issue.code === 'invalid_type')
    return issue.input === undefined ? 'add this key' : `write ${KINDS[issue.expected] ?? issue.expected} here`
  if (issue.code !== 'unrecognized_keys') return undefined
  const known = Object.keys((issue.inst === top ? wholeConfig : (issue.inst as z.ZodObject)).shape)
  const plain = (key = '') => key.toLowerCase().replace(/[-_]/g, '')
  const meant = known.find((key) => plain(key) === plain(issue.keys[0]))
  return meant ? `unknown key; write ${meant}` : `unknown key; use one of ${known.join(', ')}`
}

const KINDS: Record<string, string> = {
  string: 'text (in quotes if it looks like a number)',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'keys and values',
  record: 'keys and values',
}
