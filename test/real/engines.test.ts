import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, describe, expect, onTestFinished, test } from 'vitest'
import { condaInstall } from '../../cli/first-run/programs.ts'
import { checkAgainst } from '../../shared/schema/validate.ts'
import { driveEngine } from '../engines/drive.ts'
import { streamed, WITH_EVENTS } from '../support/client.ts'
import { useHome } from '../support/each-runtime.ts'
import { ROOT, run } from '../support/part.ts'
import { toolFolder, toolServersUp } from '../support/tool-servers.ts'
import { FORECAST, tool } from '../support/tools.ts'
import { waitFor } from '../support/wait.ts'
import { startLlamaRouter, startLlamaServer, startRealOllama } from './engines.ts'

const ollama = await startRealOllama()
const llama = [
  await startLlamaServer(ollama.chat, '-c', '4096'),
  await startLlamaServer(ollama.embedder, '--embeddings'),
]
const shop = toolFolder()
const [model, embedder] = [ollama.chat.name, ollama.embedder.name]
afterAll(() => Promise.all([ollama, ...llama].map(({ stop }) => stop())).then(shop.remove))

const TRACK = tool('track_order', {
  id: { type: 'string', pattern: '^[A-Z]{2}-\\d{4}$' },
  detail: { enum: ['short', 'full'] },
})
const assistants = { reader: { model, temperature: 0, maxTokens: 150, maxRounds: 1, tools: ['files/read_text_file'] } }
const dot = (a, b) => a.reduce((sum, value, n) => sum + value * b[n], 0)

describe.each([
  ['ollama', 'node', [ollama]],
  ['llama-server', 'worker', llama],
])(`%s with ${model} and ${embedder}, on %s`, (kind, runtime, engines) => {
  const daemon = { engines: engines.map(({ url }) => ({ url })), context: 4096, mcpServers: { files: shop.files } }
  const home = useHome({ runtime, config: { assistants, budget: { stall: '2m' } }, daemon })
  const complete = async (content, fields = {}) =>
    (await home().user.chat(content, { model, temperature: 0, max_tokens: 120, ...fields })).json()
  const host = async () => (await home().admin.json('GET', '/admin/api/hosts')).data[0]

  test('the engine is known by its answers, and the model has no tool support', async () => {
    await waitFor('all engines', async () => (await host()).engines.every(({ online }) => online))
    const [engine] = (await host()).engines
    expect([engine.kind, engine.models.find(({ name }) => name === model)]).toMatchObject([
      kind,
      { context: 4096, grammar: true, tools: false },
    ])
  })

  test('chat, whole and streamed', async () => {
    const { choices, usage } = await complete('What is the capital of France?')
    expect([choices[0].message.content, usage.prompt_tokens > 5]).toEqual([expect.stringContaining('Paris'), true])
    let pieces = 0
    const answer = await streamed(
      home().user,
      'Tell a long story about a fox.',
      { model, max_tokens: 40, temperature: 0 },
      {},
      () => pieces++,
    )
    expect([answer.finish, pieces > 3]).toEqual(['length', true])
  })

  test('a cancel frees the engine', async () => {
    const stop = new AbortController()
    // Left to run, this would keep the engine's one slot for far longer than the next question is given.
    const endless = { model, max_tokens: 3900, ignore_eos: true, temperature: 0 }
    await streamed(home().user, 'Count from 1 to 3000: 1, 2, 3,', endless, { signal: stop.signal }, () => stop.abort())
    const next = await home().user.chat('Hi', { model, max_tokens: 1 }, { signal: AbortSignal.timeout(20_000) })
    expect(next.status).toBe(200)
  })

  test.each([
    ['What is the forecast for Oslo?', FORECAST, { type: 'function', function: { name: 'forecast' } }],
    ['Track order KX-2041 in full detail.', TRACK, 'required'],
  ])('a valid call for: %s', async (question, offered, choice) => {
    const { choices, hearthgate } = await complete(question, { tools: [offered], tool_choice: choice })
    const { name, arguments: text } = choices[0].message.tool_calls[0].function
    expect([name, checkAgainst(offered.function.parameters, JSON.parse(text))]).toEqual([offered.function.name, []])
    expect([text, hearthgate.repairs]).toEqual([
      expect.stringMatching(/Oslo|KX-2041/),
      expect.arrayContaining(['prompted_tools']),
    ])
  })

  test('a structured answer', async () => {
    const schema = {
      type: 'object',
      properties: { legs: { type: 'integer', minimum: 0, maximum: 9 } },
      required: ['legs'],
    }
    const { choices } = await complete('How many legs has a dog? Answer in JSON.', {
      response_format: { type: 'json_schema', json_schema: { name: 'dog', schema } },
    })
    expect(checkAgainst(schema, JSON.parse(choices[0].message.content))).toEqual([])
  })

  test('a prompt that only the engine finds too long is refused, not cut', async () => {
    expect((await complete('1 2 3 4 5 '.repeat(600))).error.code).toBe('context_length_exceeded')
  })

  test('embeddings put like with like', async () => {
    const input = ['A cat sleeps.', 'The kitten is napping.', 'Interest rates rose.']
    const [cat, kitten, rates] = (await home().user.openai.embeddings.create({ model: embedder, input })).data.map(
      (row) => row.embedding,
    )
    expect(dot(cat, kitten)).toBeGreaterThan(dot(cat, rates) + 0.2)
  })

  test('an assistant reads a file', async () => {
    writeFileSync(join(shop.folder, 'wifi.txt'), 'The wifi password is teapot42.')
    await toolServersUp(home(), 1)
    const user = await home().addUser('reader', { tools: ['files'] })
    const question = 'Read the file at path "wifi.txt". What is the wifi password?'
    let answer = await streamed(user, question, { model: 'reader' }, WITH_EVENTS)
    // So small a model is free to decline, or to misread, and sometimes does.
    for (let seed = 1; seed <= 8 && !answer.text.includes('teapot42'); seed++)
      answer = await streamed(user, question, { model: 'reader', temperature: 0.5, seed }, WITH_EVENTS)
    const { statuses, text } = answer
    expect(statuses).toContainEqual(
      expect.objectContaining({ tool: 'read_text_file', result: 'The wifi password is teapot42.' }),
    )
    expect(text).toContain('teapot42')
  })

  test('the Python SDKs', async () => {
    const python = await condaInstall('python', 'python', ['python=3.12', 'pip'])
    execFileSync(python, ['-m', 'pip', 'install', '--quiet', '--root-user-action=ignore', 'openai', 'ollama'])
    const { stdout, stderr } = await run({
      command: [
        python,
        `${ROOT}test/real/sdks.py`,
        home().url,
        home().user.key,
        model,
        embedder,
        JSON.stringify(FORECAST),
      ],
    })
    expect(stderr).toBe('')
    expect(JSON.parse(stdout)).toMatchObject({
      texts: Array(3).fill(expect.stringMatching(/\w/)),
      call: 'forecast',
      widths: [384, 384],
      models: expect.arrayContaining([model]),
    })
  })
})

test('llama-server in router mode stays online once a model has loaded', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'hearthgate-router-'))
  const router = await startLlamaRouter(ollama.chat, folder, 'routed', '-c', '2048', '-t', '1')
  onTestFinished(() => router.stop().then(() => rmSync(folder, { recursive: true })))
  const { now, states, chat } = await driveEngine(router.url)
  const routed = () => now().models.find(({ name }) => name === 'routed')
  const ask = async () => (await chat({ model: 'routed', maxTokens: 2 })).at(-1).type
  expect(routed().loaded).toBe(false)
  expect(await ask()).toBe('finish')
  await expect.poll(routed, { timeout: 20_000 }).toMatchObject({ loaded: true, context: 2048 })
  for (let turn = 0; turn < 5; turn++) expect(await ask()).toBe('finish')
  expect(states).not.toContain(false)
})
