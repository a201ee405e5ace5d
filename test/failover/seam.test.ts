import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { RepeatFilter } from '../../gateway/policies/failover/continuation.ts'

function joined(said, pieces) {
  const filter = new RepeatFilter(said)
  return said + pieces.map((piece) => filter.add(piece)).join('') + filter.end()
}

const CASES = [
  ['goes straight on', 'One, two, three, ', 'four.', 'One, two, three, four.'],
  ['starts again', 'One, two, three, ', 'One, two, three, four.', 'One, two, three, four.'],
  ['repeats the last words', 'The tea is in the blue', ' in the blue tin.', 'The tea is in the blue tin.'],
  ['repeats a cut word', 'Boil the wat', 'water first.', 'Boil the water first.'],
  ['finishes a cut word', 'Boil the wat', 'er first.', 'Boil the water first.'],
  ['adds a second space', 'Boil the ', ' water.', 'Boil the water.'],
  ['begins like the answer by chance', 'The sun rose. ', 'The birds sang.', 'The sun rose. The birds sang.'],
  ['shares a digit by chance', 'It costs 10', '0 yen.', 'It costs 100 yen.'],
  ['keeps an indent', 'def f():\n', '    return 1', 'def f():\n    return 1'],
  ['has nothing to add', 'That is all. ', 'That is all.', 'That is all. '],
  [
    'repeats Japanese',
    '東京の天気は晴れで、気温は',
    '天気は晴れで、気温は20度です。',
    '東京の天気は晴れで、気温は20度です。',
  ],
]

test.each(CASES)('a continuation that %s is joined cleanly, however it is split', (_, said, more, whole) => {
  const cuts = fc.uniqueArray(fc.nat(more.length)).map((all) => [0, ...all.sort((a, b) => a - b)])
  const split = (at) => at.map((start, i) => more.slice(start, at[i + 1]))
  return fc.assert(
    fc.property(cuts, (at) => void expect(joined(said, split(at))).toBe(whole)),
    { seed: 4, numRuns: 60 },
  )
})
