import { expect, test } from 'vitest'
import { blog } from '../../eval/built-in/blog.ts'
import { weather } from '../../eval/built-in/weather.ts'
import { grade, STAGES } from '../../eval/grade.ts'
import { parseReply } from '../../eval/reply.ts'
import { rateOf } from '../../eval/statistics.ts'
import { FORECAST, tool } from '../support/tools.ts'

const tools = [FORECAST, tool('alarm', {})]
const call = (city, name = 'forecast') => ({
  function: { name, arguments: typeof city === 'string' ? JSON.stringify({ city }) : JSON.stringify(city) },
})
const reply = (tool_calls, content = '', finish_reason = 'stop') =>
  parseReply(200, JSON.stringify({ choices: [{ finish_reason, message: { content, tool_calls } }] }), 1)
const both = [
  { name: 'forecast', arguments: { city: 'Oslo' } },
  { name: 'forecast', arguments: { city: { $oneOf: ['Rome', 'Roma'] } } },
]

test.each([
  ['pass', 4, reply([call('roma'), call('Oslo')])],
  ['wrong values', 3, reply([call('Oslo'), call('Oslo')])],
  ['invalid arguments', 2, reply([call('Oslo'), call({ city: 5 })])],
  ['partial parallel', 1, reply([call('Oslo')])],
  ['wrong tools', 1, reply([call('Oslo'), call({}, 'alarm')])],
  ['call left in text', 0, reply([], '[forecast(city="Oslo")]')],
  ['no call', 0, reply([], 'Probably rain.')],
  ['cut off', 0, reply([], 'Let me', 'length')],
  ['error', 0, parseReply(500, '{}', 1)],
])('%s reaches %i stages', (outcome, stages, given) => {
  const result = grade({ tools, expect: both }, given)
  expect([result.outcome, STAGES.filter((stage) => result[stage])]).toEqual([outcome, STAGES.slice(0, stages)])
})

test('restraint needs an answer, and no call in any form', () => {
  const replies = [reply([], 'Hello.'), reply([call('Oslo')]), reply([], '<tool_call>{}'), reply([])]
  expect(replies.map((each) => grade({ tools, expect: [] }, each).outcome)).toEqual([
    'pass',
    'needless call',
    'call left in text',
    'empty reply',
  ])
})

test("the interval is Wilson's, and repeats of a question do not narrow it", () => {
  const once = [...Array(8).fill([true]), ...Array(2).fill([false])]
  expect(rateOf(once)).toEqual({ count: 8, of: 10, low: 0.4902, high: 0.9433 })
  expect(rateOf(once.map(([result]) => Array(50).fill(result))).low).toBe(0.4902)
})

test('the built-in suites have their stated shape', () => {
  expect([weather.questions.length, weather.trials]).toEqual([1, 100])
  const counts = Object.entries(Object.groupBy(blog.questions, ({ language, type }) => `${language} ${type}`)).map(
    ([kind, { length }]) => [kind, length],
  )
  const each = { single: 15, 'multi-argument': 15, parallel: 15, 'no-tool': 10, 'look-alike': 5 }
  expect(counts).toEqual(
    ['ko', 'en'].flatMap((language) => Object.entries(each).map(([type, count]) => [`${language} ${type}`, count])),
  )
})
