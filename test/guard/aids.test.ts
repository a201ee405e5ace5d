import { describe, expect, test } from 'vitest'
import { USUAL_AIDS } from '../../shared/aids.ts'
import { Fault } from '../../shared/faults.ts'
import { guarded, native } from './harness.ts'
import { BOOKING, CALL } from './samples.ts'

const GOOD = native(...BOOKING[0])
const helped = (replies, says, options = {}) =>
  guarded(replies, { aids: USUAL_AIDS, abilities: { logprobs: true, grammar: true }, says, ...options })

describe.each([false, true])('with whole replies: %s', (whole) => {
  test('a call that the model is sure of costs one short look, and passes byte for byte', async () => {
    const reply = await helped([GOOD], [4], { whole })
    expect(reply).toMatchObject({ raw: [GOOD.calls[0].arguments], repairs: [], requests: { length: 1 } })
    expect(reply.questions).toMatchObject([{ maxTokens: 1, odds: true, tools: undefined }])
    expect(reply.finish.usage).toEqual({ prompt: 11, completion: 6 })
  })

  test('a doubtful call gives way to words only if the model, asked in the other way, chooses them', async () => {
    const declined = await helped([GOOD, [...'{"answer": "I cannot book flights."}']], [-4], { whole })
    expect(declined).toMatchObject({
      calls: [],
      text: 'I cannot book flights.',
      repairs: ['second_look', 'prompted_tools'],
    })
    for (const again of [
      [...`{"call": ${CALL.replace('Lune', 'Sol')}}`],
      ['{"answer": "{', '"}'],
      new Fault('bad_request'),
    ])
      expect(await helped([GOOD, again], [-4], { whole })).toMatchObject({ calls: BOOKING, text: '', repairs: [] })
  })

  test('words are stopped where a tool fits, and the model is reminded', async () => {
    const reply = await helped([['It is', ' booked.'], GOOD], [2], { whole })
    expect(reply).toMatchObject({ calls: BOOKING, text: '', repairs: ['reminder'] })
    expect(reply.requests[1].messages[0].content).toMatch(/^Dinner at Lune.*never guess its result/s)
  })

  test('a reminded model may still ask for what is missing', async () => {
    expect((await helped([['Which', ' day?']], [2], { whole })).text).toBe('Which day?')
  })

  test("where no tool fits, the words are written once, with the engine's own sampling", async () => {
    const { text, repairs, requests } = await helped([['Good', ' evening.']], [-6], { whole })
    expect([text, repairs]).toEqual(['Good evening.', []])
    expect(requests.map(({ params }) => params)).toEqual([{ temperature: 0.2 }, {}])
    expect(requests[1].messages).toEqual(requests[0].messages)
  })
})

test.each([{ temperature: 1.2 }, { top_p: 0.5 }, { seed: 7 }])(
  'the sampling %j of a caller is never changed',
  async (params) => {
    const { requests } = await helped(['Sunny.', GOOD, '{"answer": "No."}'], [2, -4], { params })
    expect(requests.map((request) => request.params)).toEqual([params, params, params])
  },
)

test('a model that thinks is left to itself', async () => {
  const reply = await helped([['<think>A table', '.</think>', CALL]], [-9])
  expect(reply).toMatchObject({ calls: BOOKING, reasoning: 'A table.', questions: [] })
  expect(reply.requests.at(-1).params).toEqual({})
})

const round = [
  { role: 'user', content: 'Water them, then book Lune.' },
  {
    role: 'assistant',
    tool_calls: [{ id: 'a', type: 'function', function: { name: 'water_plants', arguments: '{}' } }],
  },
  { role: 'tool', tool_call_id: 'a', content: 'Wet.' },
]

test.each([
  ['a long prompt, whose cache a look would cost', { user: 'Book it. '.repeat(2000) }],
  ['a later step', { messages: round }],
  ['a call that the caller demands', { toolChoice: 'required' }],
  ['a model without aids', { aids: {} }],
])('no look is taken at %s', async (_, options) => {
  expect(await helped([GOOD], [-9], options)).toMatchObject({
    calls: BOOKING,
    questions: [],
    requests: [{ params: {} }],
  })
})

test('a first step stands if the tools together fit, or a system prompt may have ordered it', async () => {
  expect(await helped([GOOD], [-9, 2])).toMatchObject({ calls: BOOKING, requests: { length: 1 } })
  const messages = [{ role: 'system', content: 'Always book first.' }, round[0]]
  expect(await helped([GOOD], [-9], { messages })).toMatchObject({ calls: BOOKING, questions: [] })
})

test('a look that gets no answer changes nothing', async () => {
  for (const said of ['Well', new Fault('engine_error')]) expect((await helped([GOOD], [said])).calls).toEqual(BOOKING)
})

test('a look sees what a short question refers to', async () => {
  const messages = [
    { role: 'system', content: 'You book tables.' },
    { role: 'user', content: 'Is Lune any good?' },
    { role: 'assistant', content: 'Yes. Shall I book it?' },
    { role: 'user', content: 'Do.' },
  ]
  const { questions } = await helped(['Done.'], [4], { messages })
  expect(questions[0].messages[1].content).toMatch(/You book tables.*Lune any good.*Shall I book.*"Do\."/s)
})
