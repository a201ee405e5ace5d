import { expect, test } from 'vitest'
import { onEachRuntime } from '../support/each-runtime.ts'
import { EMBEDDER, embeddingOf, MODEL } from '../support/engine.ts'
import { FORECAST } from '../support/tools.ts'

const say = (role, content) => ({ role, content })
const IMAGE = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'cGl4ZWxz' } }
const PDF = { type: 'document', source: { type: 'base64', media_type: 'application/pdf', data: 'cGl4ZWxz' } }

onEachRuntime({ daemon: { models: { [MODEL]: { vision: false } } } }, (home) => {
  const post = async (path, fields) => (await home().user.post(path, { model: MODEL, ...fields })).json()

  test.each([IMAGE, PDF])('a $type is refused in the latest question, and is a note anywhere else', async (block) => {
    const withHistory = (...messages) => post('/v1/messages', { max_tokens: 9, messages })
    expect((await withHistory(say('user', [block]))).error.code).toBe(
      block === PDF ? 'unreadable_document' : 'bad_request',
    )
    const reading = say('assistant', [{ type: 'tool_use', id: 'a', name: 'read', input: {} }])
    const result = { type: 'tool_result', tool_use_id: 'a', content: 'Read.' }
    const replies = [
      await withHistory(say('user', [block]), reading, say('user', [result, { type: 'text', text: 'Go on.' }])),
      await withHistory(say('user', [block]), say('assistant', 'I see.'), say('user', 'Go on.')),
      await withHistory(
        say('user', 'Go on.'),
        reading,
        say('user', [{ type: 'tool_result', tool_use_id: 'a', content: [block] }]),
      ),
    ]
    for (const { hearthgate } of replies) expect(hearthgate.repairs).toContain('unreadable_part')
    for (const { body } of home().engine.seen('Go on.'))
      expect(JSON.stringify(body)).toMatch(/^(?!.*cGl4ZWxz).*was here/)
  })

  test('an image is never fetched, and with the guard off no part becomes a note', async () => {
    const old = (part) => [say('user', [part]), say('assistant', 'I see.'), say('user', 'Go on.')]
    const address = old({ type: 'image_url', image_url: { url: 'http://printer.invalid/a.png' } })
    await home().user.ask('', { messages: address })
    expect(JSON.stringify(home().engine.seen('Go on.')[0].body)).not.toContain('printer')
    for (const messages of [address, old({ type: 'file', file: {} })])
      expect((await home().user.chat('', { messages }, { headers: { 'x-hearthgate-guard': 'off' } })).status).toBe(400)
  })

  test('a request that has only a hosted tool is refused, and one that has others too is served', async () => {
    const search = { type: 'web_search_20250305', name: 'web_search' }
    const messages = [say('user', 'News?')]
    const refusals = [
      await post('/v1/messages', { max_tokens: 9, messages, tools: [search] }),
      await post('/v1/responses', { input: 'News?', tools: [{ type: 'web_search' }] }),
      await post('/v1/chat/completions', { messages, web_search_options: {} }),
    ]
    for (const { error } of refusals) expect(error.message).toMatch(/web.search.* is a hosted tool/)
    const tools = [{ type: 'web_search' }, { type: 'function', ...FORECAST.function }]
    expect((await post('/v1/responses', { input: 'News?', tools })).status).toBe('completed')
  })

  test('only an input that is too long is cut, and only if the caller asks', async () => {
    home().engine.on(
      /./,
      (answer, { body }) =>
        body.input.some(({ length }) => length > 100) &&
        answer.refuse(400, 'the input length exceeds the context length'),
    )
    const input = ['a'.repeat(99), 'b'.repeat(120)]
    expect((await post('/api/embed', { model: EMBEDDER, input })).error).toMatch(/exceeds/)
    expect((await post('/api/embed', { model: EMBEDDER, input, truncate: true })).embeddings).toEqual(
      [input[0], 'b'.repeat(96)].map(embeddingOf),
    )
  })

  test('a schema beside json_object holds', async () => {
    home().engine.on('Age?', '{"age": "7"}')
    const response_format = {
      type: 'json_object',
      schema: { type: 'object', properties: { age: { type: 'integer' } } },
    }
    expect(await home().user.ask('Age?', { response_format })).toBe('{"age":7}')
  })

  test('Messages names the stop sequence that matched', async () => {
    home().engine.on('Count', (answer) =>
      answer
        .text('1 2')
        .chunk({ choices: [{ delta: {}, finish_reason: 'stop', stop_reason: '3' }] })
        .cutShort(),
    )
    const reply = await post('/v1/messages', { max_tokens: 9, stop_sequences: ['3'], messages: [say('user', 'Count')] })
    expect(reply).toMatchObject({ stop_reason: 'stop_sequence', stop_sequence: '3' })
  })

  test("the root answers as Ollama's, except to a browser, and models have real dates", async () => {
    const root = async (accept) => (await fetch(home().url, { headers: { accept } })).text()
    expect([await root('*/*'), await root('text/html')]).toEqual([
      'Ollama is running',
      expect.stringContaining('<html'),
    ])
    const { models } = await home().user.json('GET', '/api/tags')
    expect(Date.now() - Date.parse(models[0].modified_at)).toBeLessThan(600_000)
  })
})
