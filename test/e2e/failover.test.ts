import { expect, test } from 'vitest'
import { streamed } from '../support/client.ts'
import { onEachRuntime } from '../support/each-runtime.ts'
import { CLOUD_MODEL, EMBEDDER, MODEL } from '../support/engine.ts'
import { FORECAST, tool } from '../support/tools.ts'
import { waitFor } from '../support/wait.ts'

const models = { private: { model: MODEL, cloud: false }, quick: { model: MODEL, cloud: 'cheap-cloud' } }
const config = { budget: { firstToken: '20s', stall: '1s' }, models }
const hurried = { headers: { 'x-hearthgate-budget': '300ms' } }

onEachRuntime({ cloud: true, config }, (home) => {
  const failing = (marker) => home().engine.on(marker, (answer) => answer.refuse(500))

  test('a silent engine loses the race, and is cancelled', async () => {
    home().engine.on('q', (answer) => answer.delta({ role: 'assistant' }).hang())
    home().cloud.on('q', 'From afar.')
    expect(await streamed(home().user, 'q', { model: 'quick' }, hurried)).toMatchObject({
      text: 'From afar.',
      report: { route: 'cloud', reason: 'first_token' },
    })
    await home().engine.seen('q')[0].closed
    expect(home().cloud.seen('q')[0].body.model).toBe('cheap-cloud')
  })

  test('home can still win, and the lost race is told and charged', async () => {
    const { engine, cloud, admin } = home()
    const user = await home().addUser('racer')
    cloud.on('q', (answer) => answer.hang())
    engine.on('q', () => waitFor('the cloud', () => cloud.seen('q').length).then(() => 'From home.'))
    expect(await streamed(user, 'q', {}, hurried)).toMatchObject({
      text: 'From home.',
      report: { route: 'local', reason: 'raced_cloud' },
    })
    await cloud.seen('q')[0].closed
    const { today } = (await admin.json('GET', '/admin/api/users')).data.find(({ id }) => id === user.id)
    expect(today.cloudTokens).toBeGreaterThan(0)
    expect(today.cloudTokens).toBeLessThan(100)
  })

  test.each(['die', 'hang'])('an answer that meets %s is finished with nothing repeated', async (how) => {
    home().engine.on('tale', (answer) => answer.text('Once upon ', 'a time')[how]())
    home().cloud.on('tale', 'Once upon a time there was.')
    expect(await streamed(home().user, 'tale')).toMatchObject({
      text: 'Once upon a time there was.',
      finish: 'stop',
      report: { route: 'cloud' },
    })
    home().cloud.on('tale', 'A whole tale.')
    expect(await home().user.ask('tale')).toBe('A whole tale.')
  })

  test("a guard that gave up fails over, and the cloud's reply is guarded and rewritten", async () => {
    const tools = [tool('weather.now', FORECAST.function.parameters.properties, ['city'])]
    home().engine.on('rain', (answer) => answer.call('weather.now', {}))
    home().cloud.on('rain', (answer) => answer.call('weather_now', { city: 'Oslo', days: '2' }))
    const reply = await (await home().user.chat('rain', { tools, top_k: 3, user: 'mum' })).json()
    expect(reply.choices[0].message.tool_calls[0].function).toEqual({
      name: 'weather.now',
      arguments: '{"city":"Oslo","days":2}',
    })
    expect(reply.hearthgate).toMatchObject({ route: 'cloud', reason: 'invalid_tool_call' })
    const [{ body }] = home().cloud.seen('rain')
    expect([body.model, body.top_k, body.user, body.messages.length]).toEqual([CLOUD_MODEL, undefined, undefined, 1])
  })

  test('nothing leaves that may not', async () => {
    const { user, cloud } = home()
    failing('secret')
    const homebody = await home().addUser('homebody', { cloud: false })
    const responses = await Promise.all([
      user.chat('secret', { model: 'private' }),
      user.chat('secret', {}, { headers: { 'x-hearthgate-route': 'local' } }),
      user.chat('secret', {}, { headers: { 'x-hearthgate-route': 'locall' } }),
      user.post('/v1/embeddings', { model: EMBEDDER, input: 'secret' }),
      homebody.chat('secret', {}, { headers: { 'x-hearthgate-route': 'cloud' } }),
    ])
    expect(responses.map(({ status }) => status)).toEqual([502, 502, 400, 502, 403])
    expect(cloud.requests).toEqual([])
  })

  test('a cloud allowance is exact under a burst, and home answers when it is spent', async () => {
    const user = await home().addUser('spender', { cloudTokensPerDay: 1100 })
    const gate = Promise.withResolvers()
    home().cloud.on('spend', () => gate.promise.then(() => 'ok'))
    const statuses = []
    const pinned = { headers: { 'x-hearthgate-route': 'cloud' } }
    const burst = Array.from({ length: 10 }, () =>
      user.chat('spend', { max_tokens: 300 }, pinned).then(({ status }) => statuses.push(status)),
    )
    await waitFor('the refusals', () => statuses.length === 7)
    expect(await user.ask('at home')).toBe('ok')
    gate.resolve()
    await Promise.all(burst)
    expect(statuses).toEqual([...Array(7).fill(429), 200, 200, 200])
  })

  test('another host comes before the cloud', async () => {
    const spare = await home().addHost('spare')
    failing('job')
    spare.engine.on('job', 'From the spare.')
    expect(await home().user.ask('job')).toBe('From the spare.')
    expect(home().cloud.requests).toEqual([])
    await home().admin.json('DELETE', `/admin/api/hosts/${spare.id}`)
  })

  test('a billing error is not retried', async () => {
    failing('bill')
    home().cloud.on('bill', (answer) => answer.refuse(429, { error: { type: 'insufficient_quota', message: 'pay' } }))
    for (let n = 0; n < 2; n++)
      expect((await (await home().user.chat('bill')).json()).error.message).toMatch(/out of credit/)
    expect(home().cloud.requests).toHaveLength(1)
  })
})
