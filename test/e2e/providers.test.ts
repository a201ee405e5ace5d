import { expect, onTestFinished, test } from 'vitest'
import { CLOUD_MODEL } from '../support/engine.ts'
import { startHome } from '../support/home.ts'
import { FORECAST } from '../support/tools.ts'

const TO_CLOUD = { headers: { 'x-hearthgate-route': 'cloud' } }
const call = (more = {}) => ({
  id: 'a',
  type: 'function',
  function: { name: 'forecast', arguments: '{"city":"Oslo"}' },
  ...more,
})
const round = (...calls) => [
  { role: 'user', content: 'Oslo?' },
  { role: 'assistant', content: null, tool_calls: calls },
  { role: 'tool', tool_call_id: 'a', content: 'Rain.' },
]

/** `objection` gives the provider's refusal of a request, if it has one. */
async function withProvider(objection, script = () => 'ok') {
  const home = await startHome({ cloud: true })
  onTestFinished(() => home.stop())
  home.cloud.fallback = (answer, { body }) =>
    objection(body) ? answer.refuse(400, objection(body)) : script(answer, body)
  /** The reply, and the bodies that it took. */
  async function ask(fields) {
    home.cloud.requests = []
    const reply = await (await home.user.chat('Oslo?', fields, TO_CLOUD)).json()
    return {
      message: reply.choices?.[0].message ?? reply.error,
      sent: home.cloud.requests.map(({ body }) => body),
      reply,
    }
  }
  return { home, ask }
}

test('Gemini gets its own signatures back, and a placeholder for calls made at home', async () => {
  const signed = (thought_signature) => ({ extra_content: { google: { thought_signature } } })
  const { ask } = await withProvider(
    ({ messages }) =>
      messages.some(({ tool_calls: calls }) => calls && !calls[0].extra_content) &&
      'Function call is missing a thought_signature.',
    (answer) => answer.delta({ tool_calls: [call(signed('c2ln'))] }),
  )
  const fromHome = await ask({ messages: round(call()), tools: [FORECAST] })
  expect(fromHome.sent.at(-1).messages[1].tool_calls).toMatchObject([signed('skip_thought_signature_validator')])
  const { sent } = await ask({ messages: round(...fromHome.message.tool_calls), tools: [FORECAST] })
  expect(sent).toMatchObject([{ messages: [{}, { tool_calls: [signed('c2ln')] }, {}] }])
})

test("Mistral's lists of content are read", async () => {
  const content = [
    { type: 'thinking', thinking: [{ type: 'text', text: 'Hm.' }] },
    { type: 'text', text: 'Rain.' },
  ]
  const { ask } = await withProvider(
    () => false,
    (answer) => answer.delta({ content }),
  )
  expect((await ask({})).message).toMatchObject({ content: 'Rain.', reasoning_content: 'Hm.' })
})

test.each([
  ['`temperature` is deprecated for this model.', (body) => 'temperature' in body, { top_p: 0.9 }],
  [
    '`temperature` and `top_p` cannot both be specified for this model.',
    (body) => body.top_p && body.temperature,
    { temperature: 0.5 },
  ],
])("Claude's refusal is learnt: %s", async (words, objects, kept) => {
  const { ask } = await withProvider((body) => objects(body) && words)
  await ask({ temperature: 0.5, top_p: 0.9 })
  const { sent } = await ask({ temperature: 0.5, top_p: 0.9 })
  expect(sent.map(({ temperature, top_p }) => ({ temperature, top_p }))).toEqual([kept])
})

test("one member's value out of range takes the field from nobody", async () => {
  const { ask } = await withProvider(({ temperature, stop }) =>
    temperature > 2
      ? 'temperature and top_p are out of range'
      : stop?.[0] === ' ' && 'stop: white space is not allowed',
  )
  expect((await ask({ temperature: 5, top_p: 5 })).message.code).toBe('bad_request')
  await ask({ stop: ' ' })
  const fields = { temperature: 1, top_p: 0.9, stop: ['END'] }
  expect((await ask(fields)).sent).toMatchObject([fields])
})

test.each([
  [
    "Unsupported value: 'reasoning_effort' does not support 'none'. Supported values are: 'low', 'medium', and 'high'.",
    (level) => level === 'none',
    'low',
    'high',
  ],
  ['Budget 0 is invalid. This model only works in thinking mode.', (level) => level === 'none', 'minimal', 'high'],
  ['Model does not support parameter reasoningEffort.', Boolean, undefined, undefined],
  ['Unrecognized request argument supplied: reasoning_effort', Boolean, undefined, undefined],
])('think: false costs one refusal: %s', async (words, objects, forOff, forHigh) => {
  const { ask } = await withProvider((body) => objects(body.reasoning_effort) && words)
  const levels = async (fields) => (await ask(fields)).sent.map((body) => body.reasoning_effort)
  expect([await levels({ think: false }), await levels({ think: false }), await levels({ think: 'high' })]).toEqual([
    ['none', forOff],
    [forOff],
    [forHigh],
  ])
})

const NO_PAIR =
  "Function tools with reasoning_effort are not supported in /v1/chat/completions. Use /v1/responses or set reasoning_effort to 'none'."

test('a model that takes tools only without reasoning still reasons for plain requests', async () => {
  const { ask } = await withProvider(({ tools, reasoning_effort: level }) => tools && level !== 'none' && NO_PAIR)
  expect((await ask({ tools: [FORECAST] })).sent.map((body) => body.reasoning_effort)).toEqual([undefined, 'none'])
  expect((await ask({ think: 'high' })).sent).toMatchObject([{ reasoning_effort: 'high' }])
})

test('a model that takes tools only through Responses gets them there, and doctor says so', async () => {
  const { home, ask } = await withProvider(({ tools, reasoning_effort: level }) =>
    level === 'none'
      ? "'reasoning_effort' does not support 'none'. Supported values are: 'low' and 'high'."
      : tools && NO_PAIR,
  )
  home.cloud.onResponses = (answer) => {
    const item = { type: 'function_call', call_id: 'b', name: 'forecast' }
    const events = [
      { type: 'response.output_item.added', output_index: 1, item },
      { type: 'response.function_call_arguments.delta', output_index: 1, delta: '{"city":"Bergen"}' },
      { type: 'response.completed', response: { usage: { input_tokens: 31, output_tokens: 7 } } },
    ]
    for (const event of events) answer.raw(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
    answer.cutShort()
  }
  const withTools = { messages: round(call()), tools: [FORECAST], think: 'high', max_tokens: 500 }
  expect((await ask(withTools)).sent).toHaveLength(3)
  const { sent, message, reply } = await ask(withTools)
  expect([message.tool_calls[0].function.arguments, reply.usage.prompt_tokens]).toEqual(['{"city":"Bergen"}', 31])
  expect(sent).toEqual([
    {
      model: CLOUD_MODEL,
      stream: true,
      store: false,
      reasoning: { effort: 'high' },
      max_output_tokens: 500,
      tools: [{ type: 'function', ...FORECAST.function, strict: false }],
      input: [
        { role: 'user', content: 'Oslo?' },
        { type: 'function_call', call_id: 'call00000', ...call().function },
        { type: 'function_call_output', call_id: 'call00000', output: 'Rain.' },
      ],
    },
  ])
  expect((await ask({ think: 'high' })).sent).toMatchObject([{ reasoning_effort: 'high' }])
  expect((await home.cli(['doctor'])).stdout).toMatch(
    /ok +cloud fields.*\nok +cloud tools +test-cloud takes a round of tools, through Responses/,
  )
})
