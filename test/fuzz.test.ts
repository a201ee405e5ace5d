// Whatever arrives, a parser gives a result or a fault that blames the input.
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { OllamaReader } from '../daemon/engines/ollama/reader.ts'
import { messages } from '../gateway/api/dialects/anthropic/dialect.ts'
import { ollamaChat, ollamaGenerate } from '../gateway/api/dialects/ollama/dialect.ts'
import { chatCompletions } from '../gateway/api/dialects/openai/chat.ts'
import { completions } from '../gateway/api/dialects/openai/completions.ts'
import { responses } from '../gateway/api/dialects/responses/dialect.ts'
import { Toolbox } from '../gateway/policies/guard/toolbox.ts'
import { parseConfig } from '../shared/config/parse.ts'
import { wholeConfig } from '../shared/config/schema.ts'
import { cutResult } from '../shared/mcp/cut.ts'
import { estimatePrompt } from '../shared/tokens.ts'
import { FORECAST } from './support/tools.ts'

const SEEDED = { seed: 9, numRuns: 1500 }
const { name, parameters } = FORECAST.function
const user = (content) => ({ role: 'user', content })

/** `sound` with any one part of it replaced by anything. */
function mutated(sound) {
  const paths = (value, path) => [
    path,
    ...(typeof value === 'object' ? Object.keys(value).flatMap((key) => paths(value[key], [...path, key])) : []),
  ]
  const put = (value, [key, ...rest], junk) =>
    key === undefined ? junk : Object.assign(structuredClone(value), { [key]: put(value[key], rest, junk) })
  return fc
    .tuple(fc.constantFrom(...paths(sound, [])), fc.jsonValue({ maxDepth: 2 }))
    .map(([path, junk]) => JSON.stringify(put(sound, path, junk)))
}

const survives = (inputs, parse, code) =>
  fc.assert(
    fc.property(inputs, (input) => {
      try {
        parse(input)
      } catch (error) {
        expect(error).toMatchObject({ code })
      }
    }),
    SEEDED,
  )

test.each([
  [
    chatCompletions,
    {
      tools: [FORECAST],
      tool_choice: { function: { name } },
      response_format: { type: 'json_schema', json_schema: { name, schema: parameters } },
      messages: [
        user([
          { type: 'text', text: 'a' },
          { type: 'image_url', image_url: { url: 'data:' } },
        ]),
        { role: 'assistant', tool_calls: [{ id: 'a', function: { name, arguments: '{}' } }] },
        { role: 'tool', tool_call_id: 'a', content: 'b' },
      ],
    },
  ],
  [completions, { prompt: 'a', suffix: 'b', max_tokens: 3 }],
  [
    responses,
    {
      tools: [
        { type: 'function', name, parameters },
        { type: 'custom', name: 'c' },
      ],
      input: [
        user([{ type: 'input_text', text: 'a' }]),
        { type: 'reasoning', summary: [] },
        { type: 'function_call', call_id: 'a', name, arguments: '{}' },
        { type: 'function_call_output', call_id: 'a', output: 'b' },
      ],
    },
  ],
  [
    messages,
    {
      system: 's',
      tools: [{ name, input_schema: parameters }],
      messages: [
        user('a'),
        { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name, input: {} }] },
        user([{ type: 'tool_result', tool_use_id: 'a', content: [{ type: 'text', text: 'b' }] }]),
      ],
    },
  ],
  [
    ollamaChat,
    {
      tools: [FORECAST],
      options: { stop: ['x'] },
      messages: [
        { ...user('a'), images: ['iVBOR'] },
        { role: 'assistant', tool_calls: [{ function: { name, arguments: {} } }] },
      ],
    },
  ],
  [ollamaGenerate, { prompt: 'a', format: 'json', think: true }],
])('requests in dialect %#', (dialect, body) => {
  const parse = (text) => {
    const { chat } = dialect.parse(JSON.parse(text))
    expect(estimatePrompt(chat)).toBeGreaterThanOrEqual(0)
    new Toolbox(chat.tools).find('x')
  }
  parse(JSON.stringify({ model: 'm', ...body }))
  return survives(mutated({ model: 'm', ...body }), parse, 'bad_request')
})

test('config files', () => {
  const sound = {
    listen: 'a:1',
    budget: { turn: '1s' },
    assistants: { a: { model: 'm', tools: ['t'], done: { steps: ['w'] } } },
    daemon: { engines: [{ url: 'http://a' }], mcpServers: { t: { command: 'c' } } },
  }
  return survives(fc.oneof(mutated(sound), fc.string()), (text) => parseConfig(wholeConfig, text, 'file', {}), 'setup')
})

test("any split of Ollama's stream gives the same text", () =>
  fc.assert(
    fc.property(fc.array(fc.string({ unit: 'grapheme' })), fc.integer({ min: 1, max: 40 }), (pieces, size) => {
      const stream = [...pieces.map((content) => ({ message: { content } })), { done: true }]
        .map((line) => `${JSON.stringify(line)}\n`)
        .join('')
      const reader = new OllamaReader()
      const events = []
      for (let at = 0; at < stream.length; at += size) reader.feed(stream.slice(at, at + size), events)
      reader.end(events)
      expect([events.map(({ text }) => text).join(''), events.at(-1).type]).toEqual([pieces.join(''), 'finish'])
    }),
    SEEDED,
  ))

test('a cut result is within its limit, and never ends inside a character', () =>
  fc.assert(
    fc.property(
      fc.oneof(fc.string({ unit: 'grapheme', maxLength: 80 }), fc.json()),
      fc.integer({ min: 1, max: 60 }),
      (text, limit) => {
        const kept = cutResult(text, limit).replace(/\n\[Cut: .*\]$/, '')
        expect([kept.length <= limit, kept.isWellFormed()]).toEqual([true, true])
      },
    ),
    SEEDED,
  ))
