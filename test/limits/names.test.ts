import { expect, test } from 'vitest'
import { useHome } from '../support/each-runtime.ts'
import { MODEL as model } from '../support/engine.ts'
import { tool } from '../support/tools.ts'
import { outcomeOf, refused, SERVED } from './requests.ts'

const home = useHome()
const chat = (fields) => outcomeOf(home().user.chat('hi', fields))
const called = (name, id) => ({
  messages: [
    { role: 'assistant', tool_calls: [{ id, type: 'function', function: { name, arguments: '{}' } }] },
    { role: 'tool', tool_call_id: id, content: '' },
  ],
})
const namespaced = (name) => ({ model, input: 'hi', tools: [{ type: 'namespace', name, tools: [] }] })

test.each([
  ["a call's name", 256, (text) => chat(called(text, 'a'))],
  ["a call's id", 8192, (text) => chat(called('a', text))],
  ['a namespace', 256, (text) => outcomeOf(home().user.post('/v1/responses', namespaced(text)))],
  ['a key', 8192, (text) => chat({ metadata: { [text]: 1 } })],
])('%s may have %d characters', async (_, most, send) => {
  expect(await send('n'.repeat(most))).toEqual(SERVED)
  expect(await send('n'.repeat(most + 1))).toEqual(refused(400, String(most)))
})

test.each([
  ['nested repeats', '((((a{5}){5}){5}){8})'.repeat(2000)],
  ['wide ranges in any case', `(?i)${'[B-\u{1e942}]'.repeat(3000)}`],
])('a pattern of %s is refused before it is compiled', async (_, pattern) => {
  home().engine.on('hi', (answer) => answer.call('save', { text: 'y' }))
  expect(await chat({ tools: [tool('save', { text: { pattern } })] })).toEqual(refused(422, 'too much work'))
})

test('a pattern that only bounds a length is cheap', async () => {
  home().engine.on('hi', (answer) =>
    answer.call('save', { texts: Array(400).fill('y'.repeat(300)) }, { fragment: 5000 }),
  )
  expect(await chat({ tools: [tool('save', { texts: { items: { pattern: '^[\\s\\S]{1,1000}$' } } })] })).toEqual(SERVED)
})

test('an object where a schema should have a word is no error of ours', async () => {
  const odd = { toString: 1 }
  home().engine.on('hi', (answer) => answer.call('save', { text: 'y' }))
  const tools = [tool('save', { text: { enum: [odd, 'x'], minimum: odd } })]
  expect(await chat({ tools })).toEqual(refused(422, 'must be one of'))
})
