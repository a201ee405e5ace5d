// What particular apps send, and need in return.
import Anthropic from '@anthropic-ai/sdk'
import { Ollama } from 'ollama'
import { expect, test } from 'vitest'
import { useHome } from '../support/each-runtime.ts'
import { EMBEDDER, embeddingOf, MODEL as model } from '../support/engine.ts'
import { tool } from '../support/tools.ts'

const home = useHome()
const IMAGE = 'data:image/png;base64,iVBORw0K'
const sent = () => home().engine.requests.at(-1).body
const ollama = () => new Ollama({ host: home().url, headers: { authorization: `Bearer ${home().user.key}` } })
const claude = () =>
  new Anthropic({
    baseURL: home().url,
    apiKey: null,
    authToken: home().user.key,
    defaultHeaders: { 'x-api-key': 'for-another-service' },
  })

test('Codex: custom and namespaced tools work, hosted ones are skipped, and nothing is stored', async () => {
  const { user, engine } = home()
  const tools = [
    { type: 'web_search' },
    { type: 'custom', name: 'apply_patch', description: 'Edits files' },
    {
      type: 'namespace',
      name: 'mcp',
      description: 'More',
      tools: [{ type: 'function', name: 'look', parameters: { type: 'object' } }],
    },
  ]
  engine.on('fix it', (answer, { body }) =>
    answer.call('apply_patch', { input: '*** Begin Patch' }).call(body.tools[1].function.name),
  )
  const input = [
    { role: 'developer', content: 'Be brief' },
    {
      role: 'user',
      content: [
        { type: 'input_text', text: 'fix it' },
        { type: 'input_image', image_url: IMAGE },
      ],
    },
  ]
  const { output } = await user.openai.responses.create({ model, tools, input, store: false })
  expect(output).toMatchObject([
    { type: 'custom_tool_call', name: 'apply_patch', input: '*** Begin Patch' },
    { type: 'function_call', name: 'look', namespace: 'mcp' },
  ])
  expect(sent().messages).toMatchObject([
    { role: 'system' },
    { content: [{ text: 'fix it' }, { image_url: { url: IMAGE } }] },
  ])
  await expect(
    user.openai.responses.create({ model, input: 'more', previous_response_id: 'resp_1' }),
  ).rejects.toMatchObject({ status: 400, param: 'previous_response_id' })
})

test('Responses: structured output is repaired', async () => {
  home().engine.on('count', '{"n": "3"}')
  const format = {
    type: 'json_schema',
    name: 'count',
    schema: { type: 'object', properties: { n: { type: 'integer' } } },
  }
  expect((await home().user.openai.responses.create({ model, input: 'count', text: { format } })).output_text).toBe(
    '{"n":3}',
  )
})

test('Claude Code: system messages stay in place, thinking and long ids come through', async () => {
  const { name, parameters } = tool('pin', { id: { type: 'integer' } }).function
  home().engine.on('pin it', (answer) => answer.reasoning('Hm.').call('pin', '{"id": 9007199254740993}'))
  const request = {
    model,
    system: [{ type: 'text', text: 'Rules', cache_control: { type: 'ephemeral' } }],
    messages: [
      { role: 'user', content: 'pin it' },
      { role: 'system', content: 'A reminder' },
    ],
    tools: [
      { name, input_schema: parameters, defer_loading: true },
      { type: 'web_search_20250305', name: 'web_search' },
    ],
    thinking: { type: 'adaptive' },
  }
  const text = await (
    await claude()
      .beta.messages.create({ ...request, max_tokens: 1000 })
      .asResponse()
  ).text()
  expect(text).toContain('"input":{"id":9007199254740993}')
  expect(JSON.parse(text)).toMatchObject({
    stop_reason: 'tool_use',
    content: [{ type: 'thinking', thinking: 'Hm.' }, { name: 'pin' }],
    hearthgate: { route: 'local' },
  })
  expect(sent().messages.map(({ role }) => role)).toEqual(['system', 'user', 'system'])
  expect((await claude().messages.countTokens(request)).input_tokens).toBeGreaterThan(10)
  await expect(claude().messages.create({ ...request, model: 'absent', max_tokens: 9 })).rejects.toMatchObject({
    error: { type: 'error', error: { type: 'not_found_error' } },
  })
})

test('Ollama apps: listings are complete, num_ctx is not passed on, and management is refused', async () => {
  expect((await ollama().list()).models[0]).toMatchObject({
    name: model,
    model,
    digest: expect.any(String),
    size: expect.any(Number),
    modified_at: expect.any(String),
    details: { parent_model: '', format: expect.any(String) },
  })
  expect(await home().user.json('POST', '/api/show', { name: model })).toMatchObject({
    model_info: {},
    template: expect.stringContaining('.Suffix'),
    capabilities: expect.arrayContaining(['tools']),
  })
  await ollama().chat({
    model,
    messages: [{ role: 'user', content: 'hi', images: ['iVBORw0K'] }],
    keep_alive: '-1s',
    options: { num_ctx: 999, top_k: 5 },
  })
  expect(JSON.stringify(sent())).not.toMatch(/num_ctx|keep_alive/)
  expect([sent().top_k, sent().messages[0].content[0].image_url.url]).toEqual([5, IMAGE])
  expect((await ollama().embed({ model: EMBEDDER, input: ['a'] })).embeddings).toEqual([embeddingOf('a')])
  expect((await ollama().embeddings({ model: EMBEDDER, prompt: 'a' })).embedding).toEqual(embeddingOf('a'))
  expect((await ollama().ps()).models.length).toBeGreaterThan(0)
  await expect(ollama().pull({ model: 'big' })).rejects.toThrow(/can't be managed/)
})

test('editors: text is completed before a suffix', async () => {
  home().engine.on('def add', 'a + b')
  expect(
    (await home().user.openai.completions.create({ model, prompt: 'def add', suffix: '\n' })).choices[0].text,
  ).toBe('a + b')
  expect((await ollama().generate({ model, prompt: 'def add', suffix: ')', raw: true })).response).toBe('a + b')
  expect(sent()).toMatchObject({ prompt: 'def add', suffix: ')' })
})

test('LangChain: token ids get an error that names the setting', async () => {
  await expect(home().user.openai.embeddings.create({ model: EMBEDDER, input: [[1, 2]] })).rejects.toThrow(
    /check_embedding_ctx_length/,
  )
})

test('a key in the address is good for inference only, and stays out of the log', async () => {
  const base = `${home().url}/k/${home().user.key}`
  const statuses = await Promise.all(
    ['', '/v1/models', '/api/tags', '/v1/approvals', '/app/api/me'].map(
      async (path) => (await fetch(base + path)).status,
    ),
  )
  expect(statuses).toEqual([200, 200, 200, 404, 404])
  expect(home().log).not.toContain(home().user.key)
})

test('pages on other sites may use a key, and never the cookie', async () => {
  const headers = {
    origin: 'https://app.example',
    'access-control-request-method': 'POST',
    'access-control-request-headers': 'authorization',
  }
  const preflight = (path) =>
    fetch(home().url + path, { method: 'OPTIONS', headers }).then((response) => response.headers)
  expect((await preflight('/v1/chat/completions')).get('access-control-allow-origin')).toBe('*')
  expect((await preflight('/v1/chat/completions')).has('access-control-allow-credentials')).toBe(false)
  expect((await preflight('/app/api/keys')).has('access-control-allow-origin')).toBe(false)
  expect((await home().user.chat('hi', {}, { headers })).headers.get('access-control-allow-origin')).toBe('*')
})
