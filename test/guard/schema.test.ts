import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { backtracking } from '../../shared/schema/backtracking.ts'
import { checkAgainst } from '../../shared/schema/validate.ts'

const fits = (schema, value) => checkAgainst(schema, value).length === 0

test.each([
  ['^(a+)+$', 'aaa', `${'a'.repeat(5000)}!`],
  ['^(?!\\.)(?!.*\\.\\.)[\\w.]+@\\w+$', 'a.b@c', 'a..b@c'],
  ['^(?=.*\\d)(?=.*[A-Z]).{4,}$', 'abC1', 'abc1'],
  ['^(?=(a+)+$)a', 'aa', `${'a'.repeat(5000)}!`],
  ['^((?!-)[a-z-]{1,63}(?<!-)\\.)+[a-z]{2,}$', 'printer.example.org', 'printer-.example.org'],
  ['^(?=.*a)(.|\\n)*$', 'a'.repeat(5000), 'b'],
  ['(?<!x)y$', 'ay', 'xy'],
  ['^(a+)+\\1$', 'aa', `${'a'.repeat(60)}!`],
  ['^\\p{Script=Hangul}+$', '서울', 'Seoul'],
  ['b', 'abc', 'ac'],
])('the pattern %s is checked, and cannot block', (pattern, good, bad) => {
  expect([fits({ pattern }, good), fits({ pattern }, bad)]).toEqual([true, false])
  expect(fits({ patternProperties: { [pattern]: true }, additionalProperties: false }, { [bad]: 1 })).toBe(false)
})

test('patterns with lookaround match as the native engine would have them', async () => {
  const { pattern } = fc.letrec((again) => ({
    atom: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('a', 'b', '.', '[ab]', '[^a]', '\\d'),
      fc.tuple(fc.constantFrom('(', '(?:'), again('pattern')).map(([open, body]) => `${open}${body})`),
    ),
    part: fc.oneof(
      { maxDepth: 3 },
      fc.tuple(again('atom'), fc.constantFrom('', '', '*', '+', '?', '*?', '{1,2}')).map((each) => each.join('')),
      fc.constantFrom('^', '$', '\\b', '|'),
      fc.tuple(fc.constantFrom('(?=', '(?!', '(?<=', '(?<!'), again('atom')).map(([open, body]) => `${open}${body})`),
    ),
    pattern: fc.array(again('part'), { minLength: 1, maxLength: 4 }).map((parts) => parts.join('')),
  }))
  const text = fc.string({ unit: fc.constantFrom('a', 'b', '1', ' '), maxLength: 6 })
  const agrees = (source, each) => backtracking(source)(each) === new RegExp(source).test(each)
  await fc.assert(fc.property(pattern, text, agrees), { seed: 5, numRuns: 3000 })
  for (const each of ['abab', 'abba', 'aa']) expect(agrees('^(a.?)\\1$', each)).toBe(true)
})

test('a schema that takes exponential time, or never ends, fits nothing', () => {
  const $defs = Object.fromEntries(
    Array.from({ length: 40 }, (_, n) => [
      `d${n}`,
      { anyOf: [{ $ref: `#/$defs/d${n + 1}` }, { $ref: `#/$defs/d${n + 1}` }] },
    ]),
  )
  expect(fits({ $ref: '#/$defs/d0', $defs: { ...$defs, d40: false } }, 1)).toBe(false)
  expect(fits({ $ref: '#' }, 1)).toBe(false)
})

test('uniqueItems takes linear time and ignores the order of keys', () => {
  expect(
    fits(
      { uniqueItems: true },
      Array.from({ length: 100_000 }, (_, n) => n),
    ),
  ).toBe(true)
  expect(
    fits({ uniqueItems: true }, [
      { a: 1, b: 2 },
      { b: 2, a: 1 },
    ]),
  ).toBe(false)
})

test.each([
  ['date', '2027-02-28', '2027-02-30'],
  ['email', 'a@b.example', 'a at b'],
  ['uri', 'https://b.example/a', 'b example'],
  ['date-time', '2027-01-01T10:00:00Z', '2027-01-01'],
])('the format %s is asserted', (format, good, bad) => {
  expect([good, bad, ''].map((text) => fits({ format }, text))).toEqual([true, false, false])
})

const base = { properties: { kind: true }, anyOf: [{ properties: { a: { const: 1 } } }, { properties: { b: true } }] }
const closed = { allOf: [{ $ref: '#/$defs/base' }], $defs: { base }, unevaluatedProperties: false }
const pair = { allOf: [{ prefixItems: [true, true] }], unevaluatedItems: { type: 'string' } }

test.each([
  [closed, { kind: 0, a: 1, b: 2 }, true],
  [closed, { kind: 0, a: 2 }, false],
  [closed, { other: 0 }, false],
  [pair, [1, 2, 'three'], true],
  [pair, [1, 2, 3], false],
])('what no part that holds has described is unevaluated: %#', (schema, value, fits) =>
  expect(checkAgainst(schema, value).length === 0).toBe(fits),
)
