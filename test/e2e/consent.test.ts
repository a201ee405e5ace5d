// What may leave the house, and whether the labels and the list of it are true.
import { once } from 'node:events'
import { createServer } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import Anthropic from '@anthropic-ai/sdk'
import { Ollama } from 'ollama'
import { expect, onTestFinished, test } from 'vitest'
import { asking, Client, streamed, WITH_EVENTS } from '../support/client.ts'
import { signIn } from '../support/device.ts'
import { onEachRuntime } from '../support/each-runtime.ts'
import { CLOUD_MODEL, MODEL } from '../support/engine.ts'
import { startHome } from '../support/home.ts'
import { freePort } from '../support/network.ts'
import { FORECAST } from '../support/tools.ts'
import { waitFor } from '../support/wait.ts'

const ALL = '/app/api/conversations'
const PINNED = { headers: { 'x-hearthgate-route': 'cloud' } }
const within = (budget) => ({ headers: { 'x-hearthgate-budget': budget } })
const config = {
  budget: { firstToken: '20s', stall: '40d', turn: '40d' },
  models: { medgemma: { cloud: false }, misspelt: { cloud: false } },
  assistants: { orphan: { model: 'removed' } },
}

onEachRuntime({ cloud: true, config, engine: { models: [MODEL, 'medgemma:latest'] } }, (home) => {
  const provider = () => new URL(home().cloud.url).host
  const failAtHome = (marker) => home().engine.on(marker, (answer) => answer.refuse(500))
  const leftOf = async ({ id }) => (await home().admin.json('GET', `/admin/api/requests?only=cloud&user=${id}`)).data
  const reportOf = async (response) => (await (await response).json()).hearthgate

  async function webChat(name, limits = {}) {
    const device = await signIn(home(), (await home().addUser(name, limits)).id)
    const chat = { device, path: ALL }
    chat.submit = async (action, position, more = {}) => {
      const body = { action, position, model: MODEL, mayGoTo: [provider()], ...more }
      chat.path = `${ALL}/${(await device.json('POST', chat.path, body)).conversation.id}`
    }
    chat.read = () => device.json('GET', chat.path)
    chat.last = async () => (await chat.read()).entries.at(-1)
    chat.ended = () => waitFor('the answer', () => chat.last().then((answer) => answer.end && answer))
    return chat
  }

  test('cloud: false holds under every spelling, and a name that matches nothing is warned of', async () => {
    failAtHome('biopsy')
    for (const model of ['medgemma', 'medgemma:latest', 'MedGemma'])
      expect((await home().user.chat('biopsy', { model })).status).toBe(502)
    expect(home().cloud.requests).toEqual([])
    expect((await home().cli(['status'])).stdout).toContain('Warning: models.misspelt matches no model')
  })

  test("an assistant's missing model is a set-up error", async () => {
    const { error } = await (await home().user.chat('hello', { model: 'orphan' })).json()
    expect(error).toMatchObject({ code: 'setup', message: expect.stringContaining('removed') })
    expect(home().cloud.requests).toEqual([])
  })

  test('only an explicit change turns Home only off', async () => {
    const chat = await webChat('two tabs')
    await chat.submit('ask', 0, { text: 'my diagnosis' })
    await chat.ended()
    await chat.device.json('PATCH', chat.path, { homeOnly: true })
    failAtHome('diagnosis')
    await chat.submit('ask', 2, { text: 'and now?', homeOnly: false })
    expect((await chat.ended()).end).toBe('error')
    expect([(await chat.read()).conversation.homeOnly, home().cloud.requests]).toEqual([true, []])
    await chat.device.json('PATCH', chat.path, { homeOnly: false })
    await chat.submit('retry', 3)
    expect((await chat.ended()).report.route).toBe('cloud')
  })

  test.each([
    ['Home only', (chat) => chat.device.json('PATCH', chat.path, { homeOnly: true })],
    ['the owner', (chat) => home().admin.json('PATCH', `/admin/api/users/${chat.device.id}`, { cloud: false })],
  ])('%s can keep a waiting question home', async (name, forbid) => {
    const gate = Promise.withResolvers()
    home().engine.on('waits', (answer) => gate.promise.then(() => answer.refuse(500)))
    const chat = await webChat(`kept by ${name}`)
    await chat.submit('ask', 0, { text: 'it waits' })
    await forbid(chat)
    gate.resolve()
    expect(await chat.ended()).toMatchObject({ end: 'error', problem: { code: 'engine_error' } })
    expect([home().cloud.requests, await leftOf(chat.device)]).toEqual([[], []])
  })

  test('what a home-only model was told stays home after a change of model', async () => {
    const chat = await webChat('patient')
    await chat.submit('ask', 0, { text: 'my biopsy', model: 'medgemma' })
    await chat.ended()
    failAtHome('thanks')
    await chat.submit('ask', 2, { text: 'thanks' })
    expect([(await chat.ended()).end, home().cloud.requests]).toEqual(['error', []])
  })

  test('a redirect takes no prompt elsewhere', async () => {
    const elsewhere = { location: `${home().engine.url}/v1/chat/completions` }
    home().cloud.on('moved', (answer) => answer.refuse(307, 'moved', elsewhere))
    expect((await home().user.chat('moved', {}, PINNED)).status).toBe(502)
    expect(home().engine.seen('moved')).toEqual([])
  })

  test.each([[undefined], [[]], [['another.example']]])('a page that named %j sends nothing out', async (mayGoTo) => {
    failAtHome('unannounced')
    const chat = await webChat(`page ${JSON.stringify(mayGoTo)}`)
    await chat.submit('ask', 0, { text: 'unannounced', mayGoTo })
    expect([(await chat.ended()).end, home().cloud.requests]).toEqual(['error', []])
  })

  test('a departure shows at once, and stays through Stop and another try', async () => {
    home().engine.on('slow', (answer) => answer.hang(), 'At home.')
    home().cloud.on('slow', (answer) => answer.hang())
    const chat = await webChat('stopper', { firstTokenMs: 500 })
    await chat.submit('ask', 0, { text: 'slow' })
    const label = { route: null, reason: 'first_token', sentTo: [provider()] }
    expect(await waitFor('the label', async () => (await chat.last()).report)).toMatchObject(label)
    expect(await leftOf(chat.device)).toMatchObject([{ totalMs: null, departures: [{ model: CLOUD_MODEL }] }])
    await chat.device.json('POST', `${chat.path}/stop`)
    expect(await chat.ended()).toMatchObject({ end: 'stopped', report: label })
    expect(await leftOf(chat.device)).toMatchObject([{ fault: 'cancelled', reason: 'first_token' }])
    await home().admin.json('PATCH', `/admin/api/users/${chat.device.id}`, { firstTokenMs: null })
    await chat.submit('retry', 1)
    expect((await chat.ended()).report).toMatchObject({ route: 'local', reason: 'raced_cloud', sentTo: [provider()] })
  })

  test.each(['refuse', 'die'])(
    'a prompt that the provider met with %s has left, and its error says so',
    async (how) => {
      const user = await home().addUser(`met with ${how}`)
      failAtHome('lost')
      home().cloud.on('lost', (answer) => answer[how](500))
      expect(await reportOf(user.chat('lost'))).toMatchObject({ reason: 'engine_error', sentTo: [provider()] })
      expect(await leftOf(user)).toMatchObject([{ fault: 'engine_error', cloudTokens: 0 }])
    },
  )

  test('a prompt that never left is not said to have', async () => {
    const user = await home().addUser('spent', { cloudTokensPerDay: 0 })
    home().engine.on('slow', () => sleep(400, 'ok'))
    expect(await reportOf(user.chat('slow', {}, within('50ms')))).toEqual({
      route: 'local',
      reason: null,
      repairs: [],
      shed: 0,
    })
    expect([home().cloud.requests, await leftOf(user)]).toEqual([[], []])
  })

  test('an answer that the cloud began and home finished is a cloud answer', async () => {
    home().engine.on('tale', (answer) => answer.hang(), ' the end.')
    home().cloud.on('tale', (answer) => answer.text('Once upon a time,').die())
    expect(await streamed(home().user, 'tale', {}, within('300ms'))).toMatchObject({
      text: 'Once upon a time, the end.',
      report: { route: 'cloud', reason: 'first_token', model: CLOUD_MODEL },
    })
  })

  test('the allowance counts every field that is sent, and thinking that only the total shows', async () => {
    const user = await home().addUser('formal', { cloudTokensPerDay: 5000 })
    const schema = { type: 'object', description: 'A long form. '.repeat(2000) }
    const format = { type: 'json_schema', json_schema: { name: 'form', schema } }
    expect((await user.chat('form', { max_tokens: 300, response_format: format }, PINNED)).status).toBe(429)
    expect(home().cloud.requests).toEqual([])

    const usage = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 900 }
    home().cloud.on('think', (answer) => answer.text('So.').delta({}, 'stop').chunk({ choices: [], usage }).cutShort())
    const photo = { type: 'image_url', image_url: { url: `data:image/png;base64,${'A'.repeat(400_000)}` } }
    const messages = [{ role: 'user', content: [{ type: 'text', text: 'think' }, photo] }]
    expect((await user.chat('', { messages }, PINNED)).status).toBe(200)
    const { today } = (await home().admin.json('GET', '/admin/api/users')).data.find(({ id }) => id === user.id)
    expect([today.cloudTokens, (await leftOf(user))[0].cloudTokens]).toEqual([900, 900])
  })

  test("one member's failures and short budgets send nobody else's prompt out", async () => {
    const [kid, gran] = [await home().addUser('kid'), await home().addUser('gran')]
    failAtHome('odd')
    home().engine.on('quick', (answer) => answer.hang())
    for (let n = 0; n < 4; n++) await kid.chat('odd')
    for (let n = 0; n < 4; n++) await kid.chat('quick', {}, within('100ms'))
    expect(await reportOf(gran.chat('private'))).toMatchObject({ route: 'local', reason: null })
  })

  test("one member's slow prompts forecast a miss for that member alone", async () => {
    const [kid, gran] = [await home().addUser('slow kid'), await home().addUser('quick gran')]
    const long = (word, tokens) => `${word} ${'word'.repeat(tokens)}`
    home().engine.on('heavy', () => sleep(1000, 'ok'))
    await kid.chat(long('heavy', 300))
    expect(await reportOf(gran.chat(long('private', 20_000)))).toMatchObject({ route: 'local', reason: null })
    expect(await reportOf(kid.chat(long('more', 20_000)))).toMatchObject({ route: 'cloud', reason: 'prefill' })
  })

  test('a budget of a month waits, and does not spin', async () => {
    home().engine.on('patient', (answer) => sleep(300).then(() => answer.pace(['a', 'b'], 200)))
    expect(await streamed(home().user, 'patient', {}, within('30d'))).toMatchObject({ text: 'ab', finish: 'stop' })
    expect([home().cloud.requests, /Overflow/.test(home().log)]).toEqual([[], false])
  })

  test.each(['at once', 'after the headers'])("every API names the provider's model, %s", async (when) => {
    const { url, key, openai } = home().user
    home().engine.on('name', (answer) => sleep(when === 'at once' ? 0 : 1300).then(() => answer.refuse(500)))
    const request = asking('name')
    const anthropic = new Anthropic({ baseURL: url, apiKey: key }).messages
    const ollama = new Ollama({ host: url, headers: { authorization: `Bearer ${key}` } })
    const replies = await Promise.all([
      openai.chat.completions.create(request),
      openai.chat.completions.stream(request).finalChatCompletion(),
      openai.responses.create({ model: MODEL, input: 'name' }),
      openai.responses.stream({ model: MODEL, input: 'name' }).finalResponse(),
      anthropic.create({ ...request, max_tokens: 300 }),
      anthropic.stream({ ...request, max_tokens: 300 }).finalMessage(),
      ollama.chat(request),
      ollama.chat({ ...request, stream: true }).then(async (lines) => (await Array.fromAsync(lines)).at(-1)),
    ])
    expect(replies.map(({ model }) => model)).toEqual(Array(8).fill(CLOUD_MODEL))
  })

  test("a chat app's key gets one closing line, which no model is shown", async () => {
    const { id } = await home().addUser('app user')
    const made = await home().admin.json('POST', `/admin/api/users/${id}/keys`, { name: 'WebUI', trusted: true })
    const app = new Client(home().url, made.key)
    const line = `[hearthgate] Cloud: the model at home failed (${CLOUD_MODEL} at ${provider()}).`
    failAtHome('far')
    home().cloud.on('far', 'Afar.').on('far json', '{}')
    home().cloud.on('far call', (answer) => answer.text('Look.').call('forecast', { city: 'Oslo' }))
    expect(await app.ask('far')).toBe(`Afar.\n\n${line}`)
    expect((await streamed(app, 'far')).text).toBe(`Afar.\n\n${line}`)
    expect(await app.ask('far json', { response_format: { type: 'json_object' } })).toBe('{}')
    expect(await app.ask('far call', { tools: [FORECAST] })).toBe('Look.')
    expect(await app.ask('### Task: a title, far')).toBe('Afar.')
    expect(await home().user.ask('far')).toBe('Afar.')
    home().cloud.on('far half', (answer) => answer.text('Half').die())
    expect(await streamed(app, 'far half')).toMatchObject({
      text: `Half\n\n${line}`,
      error: { message: expect.stringContaining('scripted failure. The cloud could not finish') },
    })

    for (const content of [`Yes.\n\n${line}\n`, [{ type: 'text', text: `Yes.\n\n${line}` }]]) {
      const messages = [...asking('One').messages, { role: 'assistant', content }, ...asking('Two').messages]
      expect(await app.ask('', { messages })).toBe('ok')
      expect(home().engine.seen('Two').at(-1).prompt).toBe('One\nYes.\nTwo')
    }
    await home().cli(['users', 'set-key', made.id, '--cloud-notice', 'no'])
    expect(await app.ask('far')).toBe('Afar.')
  })

  test('a model that also fails our own probe is passed by, until it answers again', async () => {
    const { engine, user } = home()
    engine.fallback = (answer) => answer.refuse(500)
    await waitFor('the rest', async () => (await reportOf(user.chat('anything'))).reason === 'failing')
    expect(engine.seen(/^Hi$/)[0].body.max_tokens).toBe(1)
    engine.fallback = 'ok'
    await waitFor('home', async () => (await reportOf(user.chat('anything'))).route === 'local')
  })

  test('a departure outlasts kill -9', { timeout: 120_000 }, async () => {
    failAtHome('crash')
    home().cloud.on('crash', (answer) => answer.hang())
    const chat = await webChat('crashed')
    await chat.submit('ask', 0, { text: 'crash' })
    await waitFor('the provider', () => home().cloud.seen('crash').length)
    await home().gateway.restart()
    expect(await leftOf(chat.device)).toMatchObject([{ reason: 'engine_error', totalMs: null }])
    expect(await chat.last()).toMatchObject({ end: 'error', report: { sentTo: [provider()] } })
  })
})

const UNREACHABLE = {
  refuses: undefined,
  'speaks no TLS': (socket) => socket.end('HTTP/1.1 400 Bad Request\r\n\r\n'),
  'never answers': () => {},
}

test.each(Object.keys(UNREACHABLE))('a provider that %s was sent nothing', async (how) => {
  const port = await freePort()
  const server = createServer((socket) => UNREACHABLE[how](socket.on('error', () => {})))
  if (UNREACHABLE[how]) await once(server.listen(port, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  const cloud = { baseUrl: `https://127.0.0.1:${port}/v1`, apiKey: 'key', model: CLOUD_MODEL }
  const home = await startHome({ config: { cloud, budget: { firstToken: '50ms' } } })
  onTestFinished(() => home.stop())
  home.engine.on('slow', () => sleep(500, 'ok'))
  const { report } = await streamed(home.user, 'slow', {}, WITH_EVENTS)
  expect(report).toEqual({ route: 'local', reason: null, repairs: [], shed: 0 })
  expect((await home.admin.json('GET', '/admin/api/requests?only=cloud')).data).toEqual([])
})

test("one member's photos on a slow tunnel send nobody else's prompt out", async () => {
  const home = await startHome({ cloud: true, proxy: true })
  onTestFinished(() => home.stop())
  const kid = await home.addUser('kid', { firstTokenMs: 500 })
  home.host.proxy.bytesPerSecond = 1_000_000
  const photo = { type: 'image_url', image_url: { url: `data:image/png;base64,${'A'.repeat(1_000_000)}` } }
  await Promise.all(Array.from({ length: 6 }, () => kid.chat('', { messages: [{ role: 'user', content: [photo] }] })))
  for (let n = 0; n < 3; n++) expect((await home.user.chat('private')).headers.get('x-hearthgate-route')).toBe('local')
  expect([home.cloud.requests.length, home.cloud.seen('private')]).toEqual([6, []])
})

test("another member's waiting jobs send nobody out before their budget ends", async () => {
  const home = await startHome({ cloud: true, slots: 1, config: { budget: { firstToken: '1s' } } })
  onTestFinished(() => home.stop())
  const kid = await home.addUser('kid', { cloud: false })
  home.engine.on('essay', (answer) => answer.pace('abcd', 500)).on('tiny', () => sleep(100, 'ok'))
  await home.user.chat('essay')
  const tiny = [1, 2, 3].map(() => kid.chat('tiny'))
  await waitFor('the line', () => home.engine.seen('tiny').length)
  expect((await home.user.chat('private')).headers.get('x-hearthgate-route')).toBe('local')
  await Promise.all(tiny)
})
