// An expected value is plain JSON, in which an object with one of the `$` keys below stands for several values.
import { RE2JS } from 're2js'
import * as z from 'zod'
import { isObject } from '../shared/json.ts'

const folded = (text: string) => text.normalize('NFKC').toLowerCase().trim().replace(/\s+/g, ' ')

/** The Berkeley leaderboard's rule for text. */
const loosened = (text: string) =>
  folded(text)
    .replace(/[ ,./\-_*^]/g, '')
    .replaceAll("'", '"')

const compile = (pattern: string) => RE2JS.compile(pattern, RE2JS.CASE_INSENSITIVE | RE2JS.DOTALL)

function compiles(pattern: string): boolean {
  try {
    return Boolean(compile(pattern))
  } catch {
    return false
  }
}

const rule = <Operand>(operand: z.ZodType<Operand>, accepts: (operand: Operand, value: unknown) => boolean) => ({
  operand,
  accepts: accepts as (operand: unknown, value: unknown) => boolean,
})

const list = z.array(z.unknown(), 'write a list')

/** A value that was left out is `undefined`. */
const RULES = new Map(
  Object.entries({
    $any: rule(z.literal(true, 'write true'), (_, value) => value !== undefined),
    $optional: rule(z.unknown(), (expected, value) => value === undefined || accepts(expected, value)),
    $oneOf: rule(list, (choices, value) => choices.some((choice) => accepts(choice, value))),
    $anyOrder: rule(list, (items, value) => Array.isArray(value) && pairUp(items, value, accepts)),
    $like: rule(
      z.string('write text'),
      (text, value) => typeof value === 'string' && loosened(text) === loosened(value),
    ),
    $matches: rule(
      z.string('write text').refine(compiles, 'write a regular expression, without lookaround or backreferences'),
      (pattern, value) => typeof value === 'string' && compile(pattern).matcher(folded(value)).find(),
    ),
  }),
)

function accepts(expected: unknown, value: unknown): boolean {
  if (typeof expected === 'string') return typeof value === 'string' && folded(expected) === folded(value)
  if (Array.isArray(expected))
    return Array.isArray(value) && value.length === expected.length && expected.every((e, i) => accepts(e, value[i]))
  if (!isObject(expected)) return expected === value
  const [key = ''] = Object.keys(expected)
  const rule = RULES.get(key)
  if (rule) return rule.accepts(expected[key], value)
  return isObject(value) && wrongKeys(expected, value).length === 0
}

/** The keys that are missing, unasked for, or hold a wrong value. */
export function wrongKeys(expected: Record<string, unknown>, value: Record<string, unknown>): string[] {
  const given = new Map(Object.entries(value))
  const keys = new Set([...Object.keys(expected), ...given.keys()])
  return [...keys].filter((key) => !Object.hasOwn(expected, key) || !accepts(expected[key], given.get(key)))
}

/** Whether each of `left` can have a partner of its own in `right`, with none over. Taking first fits would miss some. */
export function pairUp<Left, Right>(left: Left[], right: Right[], fits: (left: Left, right: Right) => boolean) {
  if (left.length !== right.length) return false
  const partners = new Map<number, Left>()
  const place = (item: Left, tried: Set<number>): boolean =>
    right.some((candidate, at) => {
      if (tried.has(at) || !fits(item, candidate)) return false
      tried.add(at)
      if (partners.has(at) && !place(partners.get(at) as Left, tried)) return false
      partners.set(at, item)
      return true
    })
  return left.every((item) => place(item, new Set()))
}

/** Finds a misspelt or misused rule, which would otherwise fail every reply in silence. */
export function mistakeIn(expected: unknown): string | undefined {
  if (typeof expected !== 'object' || expected === null) return undefined
  const entries = Object.entries(expected)
  for (const [key, operand] of entries.filter(([key]) => key.startsWith('$'))) {
    const rule = RULES.get(key)
    if (!rule) return `${key} is no rule: use one of ${[...RULES.keys()].join(', ')}`
    if (entries.length > 1) return `${key} must be the only key of its object`
    const { error } = rule.operand.safeParse(operand)
    if (error) return `${key}: ${error.issues[0]?.message}`
  }
  return entries.map(([, inner]) => mistakeIn(inner)).find(Boolean)
}
