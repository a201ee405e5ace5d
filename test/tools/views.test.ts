import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { abridged, fieldsOf, targetOf } from '../../shared/call-view.ts'
import { contentOf } from '../../shared/mcp/content.ts'

test.each([
  [{ content: 'milk', path: 'list.txt' }, 'list.txt'],
  [{ destination: 'b', source: 'a' }, 'a → b'],
  [{ body: 'Hi', to: ['ann', 'bob'] }, 'ann, bob'],
  [{ state: 'on', entity_id: 'lamp' }, 'lamp'],
  [{ セル: 'A1' }, 'A1'],
  [{ path: 'safe\u202etxt.exe' }, 'safe\\u202etxt.exe'],
  [{ rows: [{ a: 1 }] }, undefined],
])('the target of %j is %s', (input, target) => expect(targetOf(JSON.stringify(input))).toBe(target))

test('fields put the target first, keep line breaks and every digit, and show an edit as a diff', () => {
  const edits = [{ newText: 'milk\ntea', oldText: 'milk\neggs' }]
  expect(
    fieldsOf(`{"amount":12345678901234567890,"edits":${JSON.stringify(edits)},"note":"a\\nb","path":"x"}`),
  ).toEqual([
    { name: 'path', text: 'x' },
    { name: 'amount', text: '12345678901234567890' },
    { name: 'edits 1: oldText → newText', text: '  milk\n- eggs\n+ tea', isDiff: true },
    { name: 'note', text: 'a\nb' },
  ])
})

test('abridged arguments are JSON within the limit, and keep their target', () =>
  fc.assert(
    fc.property(fc.dictionary(fc.stringMatching(/^x\d{1,3}$/), fc.jsonValue(), { size: 'large' }), (others) => {
      const short = abridged(JSON.stringify({ content: 'x'.repeat(5000), ...others, path: 'notes/list.txt' }), 2000)
      expect([short.length <= 2000, targetOf(short)]).toEqual([true, 'notes/list.txt'])
    }),
    { seed: 14, numRuns: 100 },
  ))

test.each([
  ['Found 2 rooms.', { rooms: ['attic', 'cellar'] }, 'Found 2 rooms.\n{"rooms":["attic","cellar"]}'],
  ['a "b"\nc', { content: 'a "b"\nc' }, 'a "b"\nc'],
  ['{"city": "\\u6771\\u4eac"}', { result: { city: '東京' } }, '{"city": "\\u6771\\u4eac"}'],
])('beside the text %j, structured content is kept only if it says more', (text, structuredContent, shown) =>
  expect(contentOf({ content: [{ type: 'text', text }], structuredContent })).toBe(shown),
)
