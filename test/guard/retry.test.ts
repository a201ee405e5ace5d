import { describe, expect, test } from 'vitest'
import { SAMPLE_ANSWER } from '../../gateway/policies/fit/prompted.ts'
import { Fault } from '../../shared/faults.ts'
import { tool } from '../support/tools.ts'
import { guarded, native } from './harness.ts'
import { BOOKING, CALL, DIALECTS } from './samples.ts'

const GOOD = native(...BOOKING[0])
const BAD = native('book_table', { place: 'Lune', seats: 0 })
const WATER = { name: 'water_plants', arguments: '{}' }

describe('asking again', () => {
  test('names the field and what is allowed, keeps the prefix, and counts all tries', async () => {
    const reply = await guarded([BAD, BAD, GOOD])
    expect(reply).toMatchObject({
      calls: BOOKING,
      repairs: ['retry_invalid_call'],
      finish: { usage: { prompt: 30, completion: 15 } },
    })
    const [first, second] = reply.requests
    expect(second.messages.at(-1).content).toContain('seats must be an integer, at least 1, not 0')
    expect([second.messages[0], second.tools]).toEqual([first.messages[0], first.tools])
  })

  test('happens twice at most', async () => {
    await expect(guarded([BAD, BAD, BAD, GOOD])).rejects.toMatchObject({
      code: 'invalid_tool_call',
      message: expect.stringContaining('seats'),
    })
  })

  test('is held to a grammar and allowed to think, where the model can', async () => {
    const reply = await guarded([BAD, `{"call": ${CALL}}`], { abilities: { grammar: true, thinking: true } })
    expect(reply.calls).toEqual(BOOKING)
    const { think, format } = reply.requests[1]
    expect(think).toBe(true)
    expect(format.schema.anyOf.map(({ required }) => required)).toEqual([['call'], ['answer']])
    expect(format.schema.anyOf[0].properties.call.properties.name).toEqual({ enum: ['book_table'] })
  })

  test('lets the model ask the user rather than make a value up', async () => {
    expect(await guarded([BAD, '{"answer": "For how many?"}'], { abilities: { grammar: true } })).toMatchObject({
      calls: [],
      text: 'For how many?',
    })
  })

  test("takes no correction that swaps the user's number for a made-up one", async () => {
    const tools = [tool('track', { id: { type: 'string', pattern: '^ORD-\\d{6}$' } })]
    const track = (...ids) =>
      guarded(
        ids.map((id) => native('track', { id })),
        { tools, user: 'Track #318806 and #44120' },
      )
    expect((await track('318806', 'ORD-987654', 'ORD-318806')).calls).toEqual([['track', { id: 'ORD-318806' }]])
    expect((await track('44120', 'ORD-044120')).requests).toHaveLength(2)
    await expect(track('318806', 'ORD-987654')).rejects.toThrow(/id must keep the number 318806/)
  })

  test('goes on without a grammar that the engine refuses', async () => {
    const refusal = new Fault('unsupported', 'no', { param: 'format' })
    const reply = await guarded([BAD, refusal, GOOD], { abilities: { grammar: true } })
    expect([reply.calls, reply.requests[2].format]).toEqual([BOOKING, undefined])
  })

  test('loses no good call, and repeats neither it nor the prose', async () => {
    const mixed = { text: 'On it.', calls: [...BAD.calls, WATER] }
    for (const again of [GOOD, { text: 'On it.', calls: [...GOOD.calls, WATER] }])
      expect(await guarded([mixed, again])).toMatchObject({ calls: [...BOOKING, ['water_plants', {}]], text: 'On it.' })
  })

  test.each([
    ['an empty reply', '', {}],
    ['a call that the engine dropped', { reason: 'tool_calls' }, {}],
    ['a call that Ollama swallowed after prose', { text: 'Booking.', completion: 60 }, { wholeCalls: true }],
    ["the engine's parse error", new Fault('engine_parse_error'), {}],
  ])('follows %s', async (_, first, abilities) => {
    expect((await guarded([first, GOOD], { abilities })).calls).toEqual(BOOKING)
  })

  test('follows a call that is repeated until the limit, but not one that is made twice', async () => {
    const times = (count, reason) => ({ calls: Array(count).fill(WATER), reason })
    const written = {
      text: '<tool_call>water_plants</tool_call>\n'.repeat(40),
      reason: 'length',
    }
    for (const loop of [times(40, 'length'), written])
      expect(await guarded([loop, times(1)])).toMatchObject({
        calls: [['water_plants', {}]],
        repairs: ['retry_repeated_call'],
      })
    await expect(guarded([times(40, 'length')])).rejects.toThrow(/kept repeating/)
    expect(await guarded([times(2)])).toMatchObject({ calls: { length: 2 }, repairs: [] })
    expect((await guarded([times(10)])).calls).toHaveLength(10)
  })

  test('does not follow prose, or an empty reply that the caller brought about', async () => {
    expect((await guarded(['Which day?', GOOD])).text).toBe('Which day?')
    expect((await guarded([{ reason: 'length' }, GOOD], { maxTokens: 1 })).requests).toHaveLength(1)
  })
})

describe("the API's promises", () => {
  test('required and named choices', async () => {
    expect(await guarded(['Nice place!', GOOD], { toolChoice: 'required' })).toMatchObject({ calls: BOOKING, text: '' })
    expect((await guarded([{ calls: [WATER] }, GOOD], { toolChoice: { name: 'book_table' } })).calls).toEqual(BOOKING)
    await expect(guarded(['No.'], { toolChoice: 'required' })).rejects.toThrow(/tool_choice/)
  })

  test.each([GOOD, DIALECTS.Hermes])('tool_choice none lets no call out', async (first) => {
    const reply = await guarded([first, 'Phone them.'], { toolChoice: 'none' })
    expect(reply).toMatchObject({ calls: [], text: 'Phone them.' })
    expect(reply.requests[1].tools).toBeUndefined()
  })

  test('one call at a time', async () => {
    expect((await guarded([{ calls: [...GOOD.calls, WATER] }], { parallelCalls: false })).calls).toEqual(BOOKING)
  })

  test('response_format, with the same repair', async () => {
    const format = {
      type: 'schema',
      name: 'a',
      schema: { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] },
    }
    const answer = (...replies) => guarded(replies, { format, tools: undefined })
    expect((await answer('{ "n": 3 }')).text).toBe('{ "n": 3 }')
    expect((await answer('Here you are:\n```json\n{"n": "3"}\n```\nEnjoy.')).text).toBe('{"n":3}')
    expect((await answer('{"m": 1}', '{"n": 1}')).text).toBe('{"n": 1}')
    await expect(answer('{"x": {"n": 1}, "y": "cut')).rejects.toMatchObject({ code: 'invalid_output' })
  })

  test('a format does not displace calls on an engine with grammars', async () => {
    const reply = await guarded(['It is booked', '{"ok": true}'], {
      format: { type: 'json' },
      abilities: { grammar: true },
    })
    expect(reply.requests.map(({ format, tools }) => [format?.type, tools?.length])).toEqual([
      [undefined, 2],
      ['json', undefined],
    ])
    expect(reply.text).toBe('{"ok": true}')
  })
})

test('a model that copies our sample answer is asked again without it, and a real answer that begins alike is kept', async () => {
  const abilities = { tools: false, grammar: true }
  const copied = await guarded([[...`{"answer": "${SAMPLE_ANSWER}"}`], 'It is 7314.'], { abilities })
  expect([copied.text, copied.requests[1].format]).toEqual(['It is 7314.', undefined])
  expect(JSON.stringify(copied.requests[1].messages)).not.toContain(SAMPLE_ANSWER)
  expect((await guarded([[...'{"answer": "your"}']], { abilities })).text).toBe('your')
})
