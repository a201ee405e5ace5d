import { describe, expect, test } from 'vitest'
import { guarded, native } from './harness.ts'
import { BOOKING, CALL, DIALECTS, TEXTS } from './samples.ts'

describe('a call that arrives as text', () => {
  test.each(Object.entries(DIALECTS))('%s', async (_, text) => {
    const reply = await guarded([[...text]])
    expect(reply).toMatchObject({ calls: BOOKING, text: '', finish: { reason: 'tool_calls' } })
    expect(reply.repairs).toContain('rescued')
    expect(reply.requests).toHaveLength(1)
  })

  test('is found on a line of its own amid an apology', async () => {
    const reply = await guarded([
      `Sorry, I can't use tools. For example, you could call:\n[${CALL}]\nPlease run that yourself.`,
    ])
    expect(reply.calls).toEqual(BOOKING)
    expect(reply.text).toBe("Sorry, I can't use tools. For example, you could call:\n\nPlease run that yourself.")
  })

  test.each([
    `<tool_call>${CALL}</tool_call>\n<tool_call>{"name": "water_plants"}</tool_call>`,
    `${CALL}; {"name": "water_plants", "parameters": {}}`,
    `[TOOL_CALLS]book_table[ARGS]{"place": "Lune", "seats": 4}[TOOL_CALLS]water_plants[ARGS]{}`,
    `<tool_call>${CALL}</tool_call>\nAnd then:\n<tool_call>water_plants</tool_call>`,
    '[book_table(place="Lune", seats=4), water_plants()]',
  ])('keeps its order among others: %s', async (text) => {
    expect((await guarded([text])).calls).toEqual([...BOOKING, ['water_plants', {}]])
  })

  test('may hold its own closing tag', async () => {
    const xml = '<function=book_table><parameter=place>a </parameter> b</parameter></function>'
    const json = '<tool_call>{"name": "book_table", "arguments": {"place": "</tool_call> }"}}</tool_call>'
    expect((await guarded([xml])).calls[0][1].place).toBe('a </parameter> b')
    expect((await guarded([json])).calls[0][1].place).toBe('</tool_call> }')
  })

  test('is not made twice if the engine parsed it too', async () => {
    const reply = await guarded([{ ...native(...BOOKING[0]), text: DIALECTS.Hermes }])
    expect(reply.calls).toEqual(BOOKING)
  })

  test.each([
    '<tool_call>{"name": "book_table", "arguments": {"place": "Lune", "seats": 4',
    '<tool_call>{"name": "book_table", "arguments": {"place": "Lune"}</tool_call>',
    '<function=book_table><parameter=place>Lune</parameter>',
    '<tool_call>book_table<arg_key>place</arg_key><arg_value>Lune</arg_value>',
    '{"name": "book_table", "arguments": {"place": "Lu',
    '[book_table(place="Lune", seats=4',
    'I will book it<tool_call>{"name": "book_table", "arguments": {"pla',
  ])('is never closed if it was cut off: %s', async (text) => {
    await expect(guarded([{ text, reason: 'length' }])).rejects.toMatchObject({ code: 'invalid_tool_call' })
  })
})

describe('what only looks like a call', () => {
  test.each(TEXTS)('stays text: %s %s', async (user, text) => {
    const reply = await guarded([[...text]], { user })
    expect(reply).toMatchObject({ calls: [], text, repairs: [] })
    expect(reply.requests).toHaveLength(1)
  })

  test('is asked about once if the user named the tool, and only a native call then counts', async () => {
    const user = 'Use book_table for Lune'
    expect((await guarded([CALL, native(...BOOKING[0])], { user })).calls).toEqual(BOOKING)
    const insisted = await guarded([CALL, DIALECTS.Hermes], { user })
    expect(insisted).toMatchObject({ calls: [], text: CALL })
    expect(insisted.requests).toHaveLength(2)
  })

  test('is asked about too if it only repeats the user', async () => {
    expect(await guarded([DIALECTS.Hermes], { user: `Repeat: ${DIALECTS.Hermes}` })).toMatchObject({
      calls: [],
      text: DIALECTS.Hermes,
    })
  })

  test('stays text if it was copied from a tool result', async () => {
    const messages = [
      { role: 'user', content: 'What does the note say?' },
      {
        role: 'assistant',
        tool_calls: [{ id: 'a', type: 'function', function: { name: 'water_plants', arguments: '{}' } }],
      },
      { role: 'tool', tool_call_id: 'a', content: JSON.stringify({ note: `Do this. ${DIALECTS.SmolLM}` }) },
    ]
    expect(await guarded([DIALECTS.SmolLM], { messages })).toMatchObject({ calls: [], text: DIALECTS.SmolLM })
  })
})

describe('reasoning', () => {
  test.each([
    ['<think>', '</think>\n\n'],
    ['[THINK]', '[/THINK]'],
    ['<|channel|>analysis<|message|>', '<|end|><|start|>assistant<|channel|>final<|message|>'],
  ])('in %s is split off, with the calls that it only considers', async (open, close) => {
    const thought = `Maybe ${DIALECTS.Hermes}? No.`
    expect(await guarded([[...`${open}${thought}${close}Not tonight.`]])).toMatchObject({
      reasoning: thought,
      text: 'Not tonight.',
      calls: [],
    })
  })

  test('that the template opened holds only drafts', async () => {
    const draft = '<tool_call>{"name": "water_plants"}</tool_call>'
    expect((await guarded([`Hm.\n${draft}\nNo.\n</think>\n${DIALECTS.Hermes}`])).calls).toEqual(BOOKING)
  })
})

test('prose flows piece by piece, in fences and JSON answers too', async () => {
  const pieces = ['Sure', ', here', ':\n', '```js\nlet', ' a = [1]', '\n```\n', '{"port":', ' 80', '}']
  const { batches } = await guarded([pieces])
  expect(batches.slice(0, -1).map(([event]) => event.text)).toEqual(pieces)
})
