import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import Anthropic from '@anthropic-ai/sdk'
import { Ollama } from 'ollama'
import { afterAll, expect, test } from 'vitest'
import { asking } from '../support/client.ts'
import { signIn } from '../support/device.ts'
import { useHome } from '../support/each-runtime.ts'
import { MODEL } from '../support/engine.ts'
import { ROOT } from '../support/part.ts'
import { waitFor } from '../support/wait.ts'

const folder = mkdtempSync(join(tmpdir(), 'hearthgate-test-'))
afterAll(() => rmSync(folder, { recursive: true }))
const wranglerConfig = join(folder, 'wrangler.toml')
const troubled = readFileSync(`${ROOT}wrangler.toml`, 'utf8')
  .replace('"dist/worker.js"', JSON.stringify(join(import.meta.dirname, 'troubled-worker.js')))
  .replace('"dist/web"', JSON.stringify(`${ROOT}dist/web`))
  .replace('no_bundle = true', 'compatibility_flags = ["experimental"]')
writeFileSync(wranglerConfig, troubled)

const home = useHome({ runtime: 'worker', wranglerConfig, config: { storage: { limitMb: 2 } } })
const cause = (trouble) => fetch(`${home().url}/trouble/${trouble}`).then((response) => response.text())
const anthropicOf = ({ url, key }) => new Anthropic({ baseURL: url, apiKey: key, maxRetries: 0 })
const ollamaOf = ({ url, key }) => new Ollama({ host: url, headers: { authorization: `Bearer ${key}` } })
const answering = () => waitFor('an answer', async () => (await home().user.ask('hi')) === 'ok')

test.each([
  ['/v1/chat/completions', { error: { code: 'gateway_restarted' } }],
  ['/v1/messages', { type: 'error', error: { message: expect.stringContaining('restarted') } }],
  ['/api/chat', { error: expect.stringContaining('restarted') }],
])("a reset under a request to %s is an error in that API's form, and the gateway comes back", async (path, body) => {
  await answering()
  home().engine.on('wait', (_, request) => request.closed)
  const pending = home().user.post(path, { ...asking('wait'), stream: false, max_tokens: 9 })
  await waitFor('the engine', () => home().engine.seen('wait').length)
  await cause('reset')
  const response = await pending
  expect([response.status, response.headers.get('retry-after')]).toEqual([503, '2'])
  expect(await response.json()).toMatchObject(body)
  await answering()
})

test.each([
  ['Chat Completions', (user) => user.openai.chat.completions.create({ ...asking('long'), stream: true })],
  ['Responses', (user) => user.openai.responses.create({ model: MODEL, input: 'long', stream: true })],
  ['Anthropic', (user) => anthropicOf(user).messages.create({ ...asking('long'), max_tokens: 99, stream: true })],
  ['Ollama', (user) => ollamaOf(user).chat({ ...asking('long'), stream: true })],
])('a reset in the middle of a stream makes the %s SDK throw our error', async (_, open) => {
  await answering()
  home().engine.on('long', async (answer, request) => {
    answer.text('It began well, ')
    await request.closed
  })
  async function read() {
    for await (const event of await open(home().user)) if (JSON.stringify(event).includes('It began')) cause('reset')
  }
  await expect(read()).rejects.toThrow('Cloudflare restarted the gateway')
})

test('the owner is warned before the store is full, and a full one refuses chats clearly until room is made', async () => {
  await answering()
  const device = await signIn(home(), home().user.id)
  const ask = (bytes) => {
    const photos = [`data:image/png;base64,${'Q'.repeat(bytes)}`]
    return device.post('/app/api/conversations', { action: 'ask', position: 0, model: MODEL, photos })
  }
  const refusal = async (response) => [response.status, (await response.json()).error.message]
  expect((await home().cli(['status'])).stdout).not.toContain('nearly full')
  const { conversation } = await (await ask(1_500_000)).json()
  expect((await home().cli(['status'])).stdout).toContain('storage is nearly full')
  expect(await refusal(await ask(400_000))).toEqual([507, expect.stringContaining('storage.limitMb')])
  expect(await home().user.ask('hi')).toBe('ok')

  const file = join(folder, 'backup.gz')
  expect(await home().cli(['backup', file])).toMatchObject({ code: 0 })
  expect((await home().cli(['restore', file, '--yes'])).stderr).toContain('would be full')
  expect((await device.json('GET', '/app/api/conversations')).data).toHaveLength(1)
  await device.json('DELETE', `/app/api/conversations/${conversation.id}`)
  expect((await ask(400_000)).status).toBe(200)

  await cause('fill')
  expect(await refusal(await ask(1_900_000 - 100))).toEqual([507, expect.stringContaining('on Cloudflare is full')])
  await answering()
})
