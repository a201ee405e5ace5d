import { expect, test } from 'vitest'
import { Client, streamed } from '../support/client.ts'
import { Device, linkFor, signIn } from '../support/device.ts'
import { onEachRuntime } from '../support/each-runtime.ts'
import { EMBEDDER, MODEL } from '../support/engine.ts'
import { FORECAST } from '../support/tools.ts'
import { waitFor } from '../support/wait.ts'

const statuses = async (responses) => (await Promise.all(responses)).map(({ status }) => status).sort()

onEachRuntime({}, (home) => {
  test('limits are exact under a burst, and embeddings count apart', async () => {
    const user = await home().addUser('limited', { requestsPerMinute: 3 })
    expect(await statuses(Array.from({ length: 12 }, () => user.chat('hi')))).toEqual([
      200,
      200,
      200,
      ...Array(9).fill(429),
    ])
    const { headers } = await user.chat('hi')
    expect(Object.fromEntries(headers)).toMatchObject({
      'x-ratelimit-limit-requests': '3',
      'x-ratelimit-remaining-requests': '0',
    })
    expect(Number(headers.get('retry-after'))).toBeGreaterThan(30)
    expect((await user.post('/v1/embeddings', { model: EMBEDDER, input: 'a' })).status).toBe(200)
  })

  test('requests at once, tokens a day and models are held to', async () => {
    const user = await home().addUser('child', { concurrent: 1, tokensPerDay: 100, models: [MODEL] })
    const gate = Promise.withResolvers()
    home().engine.on('long', (answer) => gate.promise.then(() => answer.text(...'x'.repeat(120))))
    const first = user.ask('long')
    await waitFor('the first', () => home().engine.active)
    expect((await (await user.chat('second')).json()).error.code).toBe('rate_limited')
    gate.resolve()
    await first
    expect((await (await user.chat('third')).json()).error.code).toBe('quota_exceeded')
    expect((await user.openai.models.list()).data.map(({ id }) => id)).toEqual([MODEL])
    expect((await user.post('/v1/embeddings', { model: EMBEDDER, input: 'a' })).status).toBe(403)
  })

  test('only a trusted key names end users, who are limited one by one', async () => {
    const plain = await home().addUser('webui', { requestsPerMinute: 1 })
    const { key } = await home().admin.json('POST', `/admin/api/users/${plain.id}/keys`, {
      name: 'Open WebUI',
      trusted: true,
    })
    const as = async (client, name) =>
      (await client.chat('hi', {}, { headers: { 'x-openwebui-user-id': name } })).status
    const trusted = new Client(home().url, key)
    expect([await as(trusted, 'ann'), await as(trusted, 'bob'), await as(trusted, 'ann')]).toEqual([200, 200, 429])
    expect([await as(plain, 'cy'), await as(plain, 'di')]).toEqual([200, 429])
  })

  test.each(['users', 'credentials'])('removing one of the %s ends its open stream', async (kind) => {
    const user = await home().addUser(`leaver of ${kind}`)
    const { credentials } = (await home().admin.json('GET', '/admin/api/users')).data.find(({ id }) => id === user.id)
    home().engine.on('slow', (answer) => answer.text('Half').hang())
    const remove = () =>
      home().admin.json('DELETE', `/admin/api/${kind}/${kind === 'users' ? user.id : credentials[0].id}`)
    expect((await streamed(user, 'slow', {}, {}, remove)).error.code).toBe('unauthorized')
    await home().engine.seen('slow')[0].closed
    expect((await user.chat('again')).status).toBe(401)
  })

  test('a link works once, outlasts a preview, and expires', async () => {
    const { url, user } = home()
    const link = await linkFor(home(), user.id)
    expect((await fetch(link)).status).toBe(200)
    const joins = await Promise.all([1, 2].map(() => new Device(url, '-').join(link)))
    expect(await statuses(joins)).toEqual([200, 410])
    expect(joins.find(({ ok }) => ok).headers.get('set-cookie')).toMatch(/HttpOnly; SameSite=Lax/)
    expect((await new Device(url, '-').join(await linkFor(home(), user.id, { expires: '0ms' }))).status).toBe(410)
  })

  test('each credential opens only its own doors', async () => {
    const boss = await home().addUser('boss', { owner: true })
    const [owner, member] = await Promise.all([boss, home().user].map(({ id }) => signIn(home(), id)))
    const doors = (client) =>
      Promise.all(
        ['/v1/models', '/app/api/me', '/admin/api/users', '/metrics'].map(
          async (path) => (await client.get(path)).status,
        ),
      )
    expect(await doors(owner)).toEqual([200, 200, 200, 200])
    expect(await doors(member)).toEqual([200, 200, 403, 403])
    expect(await doors(boss)).toEqual([200, 401, 401, 401])
    expect(await doors(home().admin)).toEqual([401, 401, 200, 200])
    expect((await member.post('/app/api/keys', { name: 'mine', trusted: true })).status).toBe(200)
    expect((await member.json('GET', '/app/api/me')).credentials.filter(({ trusted }) => trusted)).toEqual([])
    const crossSite = { headers: { 'x-hearthgate-app': '' } }
    expect(
      await statuses([owner.post('/admin/api/users', { name: 'x' }, crossSite), owner.chat('hi', {}, crossSite)]),
    ).toEqual([403, 403])
  })

  test('the log, the charts and the metrics count a request, without its words', async () => {
    const { admin, engine } = home()
    const user = await home().addUser('counted')
    engine.on('my secret', (answer) => answer.call('forecast', { city: 'Oslo', days: '2' }))
    await user.chat('my secret', { tools: [FORECAST] })
    const log = await admin.json('GET', `/admin/api/requests?user=${user.id}`)
    expect(log.data).toMatchObject([{ model: MODEL, host: 'desk', route: 'local', fault: null, repairs: ['type'] }])
    expect((await admin.json('GET', '/admin/api/stats')).repairs).toEqual([{ model: MODEL, repair: 'type', count: 1 }])
    const metrics = await (await admin.get('/metrics')).text()
    expect(metrics).toContain(`hearthgate_repairs_total{model="${MODEL}",repair="type"} 1\n`)
    expect(metrics).toContain('hearthgate_host_online{host="desk"} 1\n')
    expect(JSON.stringify(log) + metrics + home().log).not.toMatch(/my secret|Oslo/)
  })

  test('guessing is throttled, while keys go on working', async () => {
    const guesser = new Client(home().url, 'guess')
    expect((await statuses(Array.from({ length: 12 }, () => guesser.get('/admin/api/users')))).at(-1)).toBe(429)
    expect((await home().admin.get('/admin/api/users')).status).toBe(429)
    expect((await statuses(Array.from({ length: 12 }, () => guesser.chat('hi')))).at(-1)).toBe(429)
    expect(await home().user.ask('hi')).toBe('ok')
  })
})
