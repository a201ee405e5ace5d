import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { Signs } from '../../daemon/libraries/thread/signs.ts'
import { PASSAGE_CHARACTERS, passagesOf } from '../../shared/passages.ts'
import { soughtTerms, termsOf } from '../../shared/terms.ts'

const SEEDED = { seed: 18, numRuns: 300 }

test('passages are short, and hold all of the text in order and in whole characters', () => {
  const scrap = fc.constantFrom(
    '\n',
    '\n\n',
    ' ',
    '. ',
    '。',
    '😀'.repeat(500),
    '語'.repeat(900),
    'word '.repeat(60),
    '# Head\n',
  )
  const text = fc.array(scrap, { maxLength: 30, size: 'max' }).map((parts) => parts.join(''))
  const bare = (all) =>
    all
      .map((each) => each.text)
      .join('')
      .replace(/\s/g, '')
  const holds = (sections) => {
    const passages = passagesOf(sections)
    expect(bare(passages)).toBe(bare(sections))
    for (const { text } of passages) expect(text.isWellFormed() && text.length <= PASSAGE_CHARACTERS).toBe(true)
  }
  return fc.assert(fc.property(fc.array(fc.record({ text }), { maxLength: 4 }), holds), SEEDED)
})

test('each passage of a long table has its first row, and no row is cut', () => {
  const rows = Array.from({ length: 200 }, (_, n) => `| Item ${n} | ${n}.50 |`)
  const passages = passagesOf([{ text: `# Costs\n\n| Name | Price |\n${rows.join('\n')}\n\nThat is all.`, page: 2 }])
  const tables = passages
    .map(({ text }) => text.split('\n').filter((line) => line.startsWith('|')))
    .filter(({ length }) => length)
  expect(new Set(tables.map(([first]) => first))).toEqual(new Set(['| Name | Price |']))
  expect(tables.flatMap((each) => each.slice(1))).toEqual(rows)
})

test('terms are words, or pairs in scripts without spaces, and a long query keeps both its ends', () => {
  expect(termsOf('Ｗｉ-Fi密码, Klempners 집은 हिन्दी')).toEqual([
    'wi',
    'fi',
    '密',
    '码',
    '密码',
    'klempners',
    'klemp',
    '집',
    '집은',
    'हिन्दी',
  ])
  const sought = soughtTerms(Array.from({ length: 5000 }, (_, n) => `w${n}`).join(' '))
  expect([sought.length, sought[0], sought.at(-1)]).toEqual([96, 'w0', 'w4999'])
})

test('signs find each vector that is left, after any were removed', () => {
  const vectorOf = (id) => Int8Array.from({ length: 10 }, (_, bit) => ((id >> bit) & 1 ? 1 : -1))
  const holds = (ids, gone) => {
    const signs = new Signs(10)
    for (const id of ids) signs.add(id, vectorOf(id))
    for (const id of gone) signs.remove(id)
    const left = ids.filter((id) => !gone.includes(id))
    expect(new Set(signs.near(new Float32Array(10), 1000))).toEqual(new Set(left))
    for (const id of left.slice(-3)) expect(signs.near(Float32Array.from(vectorOf(id)), 1)).toEqual([id])
  }
  const ids = fc.uniqueArray(fc.nat(300), { maxLength: 200, size: 'max' })
  return fc.assert(fc.property(ids, ids, holds), SEEDED)
})
