// A caller's `pattern` meets a model's text, and a backtracking engine could spend hours on the pair.
import { LRUCache } from 'lru-cache'
import { RE2JS } from 're2js'

export interface Matcher {
  test(text: string): boolean
}

const NATIVE_STEPS = 5_000_000
const LEADING_LOOKAHEAD = /^\^\(\?([=!])/

const matchers = new LRUCache({ max: 500, memoMethod: (pattern: string) => compile(pattern) })

export const matcherOf = (pattern: string): Matcher => matchers.memo(pattern)

function compile(pattern: string): Matcher {
  try {
    const linear = RE2JS.compile(RE2JS.translateRegExp(pattern))
    return { test: (text) => linear.matcher(text).find() }
  } catch {
    return splitLookahead(pattern) ?? bounded(pattern)
  }
}

/** The pattern with its escapes and classes masked, so that what is left of its brackets is structure. */
const skeleton = (pattern: string) => pattern.replace(/\\.|\[(?:\\.|[^\]\\])*\]/gs, (part) => 'x'.repeat(part.length))

/** RE2 has no lookaround, but the usual `^(?=a)(?!b)c` is three patterns that all start at the beginning. */
function splitLookahead(pattern: string): Matcher | undefined {
  const [opening, sign] = LEADING_LOOKAHEAD.exec(pattern) ?? []
  if (!opening || /\\[1-9k]/.test(pattern)) return undefined
  let depth = 0
  let end = 0
  for (const { 0: char, index } of skeleton(pattern).matchAll(/[()|]/g)) {
    if (char === '|' && !depth) return undefined
    if (char === '(') depth++
    if (char === ')' && !--depth) end ||= index
  }
  if (!end) return undefined
  const ahead = matcherOf(`^(?:${pattern.slice(opening.length, end)})`)
  const rest = matcherOf(`^${pattern.slice(end + 1)}`)
  return { test: (text) => ahead.test(text) === (sign === '=') && rest.test(text) }
}

/** The native engine, only where its worst case is small. Text that can't be checked does not match. */
function bounded(pattern: string): Matcher {
  let native: RegExp
  try {
    native = new RegExp(pattern, /\\p\{/i.test(pattern) ? 'u' : '')
  } catch {
    // It is not a pattern, so it asks for nothing.
    return { test: () => true }
  }
  const shape = skeleton(pattern).replaceAll('(?', '(')
  const count = (what: RegExp) => shape.match(what)?.length ?? 0
  const repeats = count(/[*+]|\{\d*,\d*\}/g) + (shape.startsWith('^') ? 0 : 1)
  const choices = count(/[|?]/g)
  const repeatsGroup = /\)[*+{]/.test(shape)
  const worst = (length: number) =>
    repeatsGroup ? (repeats + choices + 1) ** length : (length + 1) ** repeats * 2 ** choices
  return { test: (text) => worst(text.length) <= NATIVE_STEPS && native.test(text) }
}
