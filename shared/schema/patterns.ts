// A caller's `pattern` meets a model's text, and a backtracking engine could spend hours on the pair.

import { LRUCache } from 'lru-cache'
import { RE2JS } from 're2js'
import { NODE_STEPS, spend } from '../work.ts'

export interface Matcher {
  test(text: string): boolean
}

const NATIVE_STEPS = 5_000_000
const LEADING_LOOKAHEAD = /^\^\(\?([=!])/

const matchers = new LRUCache({
  max: 500,
  maxSize: 200_000,
  sizeCalculation: (_: Matcher, pattern: string) => pattern.length + 1,
  memoMethod: (pattern: string) => compile(pattern),
})

export const matcherOf = (pattern: string): Matcher => matchers.memo(pattern)

function compile(pattern: string): Matcher {
  // A counted repeat is compiled as that many copies.
  const copies = pattern.matchAll(/(\d{1,4}),?\}/g).reduce((most, [, count]) => Math.max(most, Number(count)), 1)
  spend(pattern.length * (10 * NODE_STEPS + copies))
  const linear = linearProgram(pattern)
  if (!linear) return splitLookahead(pattern) ?? backtracking(pattern)
  // At worst, each character is tried against every instruction.
  const stepsACharacter = 4 + linear.programSize() / 4
  return {
    test(text) {
      spend(NODE_STEPS + text.length * stepsACharacter)
      return linear.matcher(text).find()
    },
  }
}

function linearProgram(pattern: string): RE2JS | undefined {
  try {
    return RE2JS.compile(RE2JS.translateRegExp(pattern))
  } catch {
    return undefined
  }
}

/** The pattern with its escapes and classes masked, so that what is left of its brackets is structure. */
const skeleton = (pattern: string) => pattern.replace(/\\.|\[(?:\\.|[^\]\\])*\]?/gs, (part) => 'x'.repeat(part.length))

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
function backtracking(pattern: string): Matcher {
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
  return {
    test(text) {
      if (worst(text.length) > NATIVE_STEPS) return false
      spend(NODE_STEPS + worst(text.length) / 10)
      return native.test(text)
    },
  }
}
