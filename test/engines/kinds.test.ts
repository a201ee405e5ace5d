// Engines that can't run here, played as their documentation and source describe them.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { engineFault } from '../../daemon/engines/errors.ts'
import { startEngines } from '../../daemon/engines/index.ts'
import { softened } from '../../daemon/engines/schemas.ts'
import { daemonConfig } from '../../shared/config/schema.ts'
import { pack } from '../../shared/tunnel/json.ts'
import { startEngine } from '../support/engine.ts'
import { FORECAST, tool } from '../support/tools.ts'
import { waitFor } from '../support/wait.ts'

const HI = { messages: [{ role: 'user', content: 'hi' }] }

async function drive(options, settings = {}) {
  const engine = await startEngine(options)
  const dataDir = mkdtempSync(join(tmpdir(), 'hearthgate-engines-'))
  const { daemon } = daemonConfig.parse({
    daemon: { engines: [{ url: `${engine.url}/v1/` }], warm: false, ...settings },
  })
  const engines = await startEngines({ config: daemon, dataDir, onChange() {} })
  onTestFinished(async () => {
    await Promise.all([engines.close(), engine.stop()])
    rmSync(dataDir, { recursive: true })
  })
  const info = await waitFor('the engine', () => engines.list().find(({ online }) => online))
  async function chat(fields, prompt = HI) {
    const events = []
    await engines.chat(
      info.id,
      { params: {}, ...fields },
      pack(prompt),
      (batch) => void events.push(...batch),
      new AbortController().signal,
    )
    return events
  }
  return { engine, info, chat }
}

function ollama(sent, reply = { message: { content: 'ok' }, done: true }) {
  const maximum = { big: 131_072, small: 2048, far: 1 }
  const routes = {
    '/api/version': () => ({ version: '0.33.0' }),
    '/api/ps': () => ({ models: [] }),
    '/api/tags': () => ({
      models: [{ name: 'big' }, { name: 'small' }, { name: 'far', remote_host: 'https://ollama.example' }],
    }),
    '/api/show': ({ model }) => ({
      capabilities: ['completion', 'tools'],
      model_info: { 'general.architecture': 'x', 'x.context_length': maximum[model] },
    }),
    '/api/chat': (body) => sent.push(body) && reply,
  }
  return { routes }
}

test("Ollama: one context a model, nothing cut in silence, and no model of Ollama's cloud", async () => {
  const sent = []
  const { info, chat } = await drive(ollama(sent), { threads: 3, keepAlive: '1h' })
  expect(info.models.map(({ name, context }) => [name, context])).toEqual([
    ['big', 16_384],
    ['small', 2048],
  ])
  await chat({ model: 'big', maxTokens: 9, params: { num_ctx: 99, temperature: 0.2, stop: 'END' } })
  expect(sent[0]).toMatchObject({
    truncate: false,
    shift: false,
    keep_alive: 3600,
    options: { num_ctx: 16_384, num_thread: 3, num_predict: 9, temperature: 0.2, stop: ['END'] },
  })
  await expect(chat({ model: 'far' })).rejects.toMatchObject({ code: 'model_not_found' })
})

test('Ollama: a reply without its end is a fault', async () => {
  const { chat } = await drive(ollama([], { message: { content: 'la la' }, done: false }))
  await expect(chat({ model: 'big' })).rejects.toMatchObject({ code: 'incomplete' })
})

test('only the chosen model is warmed', async () => {
  const sent = []
  await drive(ollama(sent), { warm: 'small' })
  await waitFor('the warm-up', () => sent.length)
  expect(sent).toMatchObject([{ model: 'small', messages: [], options: { num_ctx: 2048 } }])
})

test('vLLM: a token limit that does not fit beside the prompt is lowered', async () => {
  const { engine, info, chat } = await drive({ models: [{ id: 'm', owned_by: 'vllm', max_model_len: 4096 }] })
  engine.fallback = (answer, { body }) =>
    body.max_tokens > 3000 ? answer.refuse(400, "This model's maximum context length is 4096") : 'ok'
  expect(info).toMatchObject({ kind: 'vllm', models: [{ context: 4096, grammar: true }] })
  expect((await chat({ model: 'm', maxTokens: 32_000 }))[0].text).toBe('ok')
})

test('LM Studio: abilities are read, and a named tool_choice narrows the tools', async () => {
  const model = {
    key: 'm',
    type: 'llm',
    loaded_instances: [{ config: { context_length: 8192, parallel: 2 } }],
    capabilities: { vision: false, trained_for_tool_use: true },
  }
  const { engine, info, chat } = await drive({
    models: ['m'],
    routes: { '/api/v1/models': () => ({ models: [model] }) },
  })
  expect(info).toMatchObject({ kind: 'lm-studio', slots: 2, models: [{ context: 8192, vision: false, tools: true }] })
  await chat({ model: 'm', toolChoice: { name: 'forecast' } }, { ...HI, tools: [tool('other', {}), FORECAST] })
  expect(engine.requests[0].body).toMatchObject({ tool_choice: 'required', tools: [FORECAST] })
})

test.each([
  ['mlx-lm', 'BaseHTTP/0.6 Python/3.12', { status: 'ok' }, {}],
  [
    'mlx-vlm',
    'mlx_vlm/0.6.15',
    { loaded_model: 'm', loaded_tool_parser: null, effective_context_limit: 9000 },
    { tools: false, context: 9000 },
  ],
])(
  '%s: its short default limit is lifted, and tool_choice none hides the tools',
  async (kind, server, health, facts) => {
    const { engine, info, chat } = await drive({ models: ['m'], server, routes: { '/health': () => health } })
    expect(info).toMatchObject({ kind, models: [{ wholeCalls: true, ...facts }] })
    await chat({ model: 'm', toolChoice: 'none' }, { ...HI, tools: [FORECAST] })
    expect([engine.requests[0].body.max_tokens, engine.requests[0].body.tools]).toEqual([8192, undefined])
  },
)

test('Foundry Local: only models on this machine are offered, and are loaded first', async () => {
  const loads = []
  const routes = {
    '/status': () => ({ modelCachePath: 'cache' }),
    '/models/loaded': () => [],
    '/models/load/phi': () => loads.push(1) && {},
  }
  const { info, chat } = await drive(
    { models: ['phi', 'catalogue-only'], routes },
    { models: { phi: { tools: false } } },
  )
  expect(info).toMatchObject({ kind: 'foundry-local', models: [{ name: 'phi', tools: false }] })
  await chat({ model: 'phi' })
  expect(loads).toHaveLength(1)
})

test.each([
  [{ error: 'the input length exceeds the context length' }, 400, 'context_length_exceeded'],
  [
    { error: { type: 'exceed_context_size_error', message: 'request exceeds the available context size' } },
    400,
    'context_length_exceeded',
  ],
  [{ error: { message: 'Context size has been exceeded.' } }, 500, 'engine_error'],
  [{ error: 'gemma does not support tools' }, 400, 'unsupported'],
  [{ error: 'failed to parse JSON: unexpected end' }, 500, 'engine_parse_error'],
  [{ error: { message: 'Failed to parse input at pos 3: maximum context' } }, 500, 'engine_parse_error'],
  [{ detail: 'temperature is out of range' }, 422, 'bad_request'],
  ['<html>Bad gateway</html>', 502, 'engine_error'],
])('the error %j is read', (body, status, code) => expect(engineFault(body, status).code).toBe(code))

test.each([
  ['^\\d{3}-[\\w.]+$', '^[0-9]{3}-[A-Za-z0-9_.]+$'],
  ['^(?:a|b)$', '^(a|b)$'],
  ['^(?=a)a$', undefined],
  ['[0-9]+', undefined],
])('the pattern %s reaches a grammar as %s', (pattern, cleaned) => {
  expect(softened({ properties: { a: { pattern } } }).properties.a.pattern).toBe(cleaned)
})
