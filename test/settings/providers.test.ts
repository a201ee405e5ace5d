import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { CLOUD_MODEL, MODEL as model } from '../support/engine.ts'
import { RUNTIMES } from '../support/home.ts'
import { ownedHome, soon } from './owner.ts'

const PINNED = { headers: { 'x-hearthgate-route': 'cloud' } }

/** Stands for a chat app's webhook. */
async function webhookOf(home) {
  const posts = []
  const { url } = await home.adopt({ routes: { '/hook': (body) => ({ count: posts.push(body) }) } })
  return { posts, url: `${url}/hook` }
}

describe.each(RUNTIMES)('on %s', { timeout: 90_000 }, (runtime) => {
  test('providers are tried in order, each with its own health, cap and people', async () => {
    const { home, addProvider, set } = await ownedHome({
      runtime,
      config: { budget: { turn: '1s', firstToken: '500ms' } },
    })
    const [one, two] = [await addProvider('one'), await addProvider('two')]
    for (const each of [one, two]) await each.turn('on')
    const sentTo = async (client = home.user) => (await (await client.chat('Hi', {}, PINNED)).json()).hearthgate?.sentTo
    expect(await sentTo()).toEqual(['one'])
    expect(await sentTo(await home.addUser('Picky', { providers: ['two'] }))).toEqual(['two'])
    await two.turn('up')
    await set('models', model, { cloud: { one: 'special' } })
    two.engine.on(
      'Hi',
      (answer) => answer.hang(),
      (answer) => answer.refuse(500),
    )
    for (let n = 0; n < 3; n++) expect(await sentTo()).toEqual(['two', 'one'])
    expect([await sentTo(), one.engine.requests.at(-1).body.model]).toEqual([['one'], 'special'])

    two.engine.reset()
    await set('cloud', 'one', { ...one.value, tokensPerDay: 1 })
    expect(await sentTo()).toEqual(['two'])
    const [{ departures }] = (await home.admin.json('GET', '/admin/api/requests?only=cloud')).data
    expect(departures).toMatchObject([{ provider: 'two', model: CLOUD_MODEL }])
  })

  test("a provider's model is offered under a name that says so, and only to those who may use it", async () => {
    const { home, addProvider, set, outcome } = await ownedHome({ runtime })
    const [one, two] = [await addProvider('one'), await addProvider('two', { offer: ['big'] })]
    const name = 'cloud/two/big'
    const listed = async (client) => [
      (await client.json('GET', '/v1/models')).data.find(({ id }) => id === name)?.hearthgate.provider,
      (await client.json('GET', '/api/tags')).models.some((each) => each.name === name),
    ]
    expect(await listed(home.user)).toEqual([undefined, false])
    for (const each of [one, two]) await each.turn('on')
    expect([await listed(home.user), await outcome({ model: name })]).toEqual([['two', true], 'two'])
    for (const rights of [{ cloud: false }, { providers: ['one'] }]) {
      const member = await home.addUser(JSON.stringify(rights), rights)
      expect([await listed(member), await outcome({ model: name }, member)]).toEqual([[undefined, false], 'forbidden'])
    }
    expect((await home.user.chat('Hi', { model: name }, { headers: { 'x-hearthgate-route': 'local' } })).status).toBe(
      403,
    )
    expect((await home.user.post('/v1/embeddings', { model: name, input: 'x' })).status).toBe(400)
    two.engine.fallback = (answer) => answer.refuse(500)
    expect([await outcome({ model: name }), one.engine.requests, home.engine.requests]).toEqual(['cloud_error', [], []])
    await set('models', name, { cloud: false })
    expect(await outcome({ model: name })).toBe('forbidden')
  })

  test('money is counted by person and provider, warned of once at 80%, and capped', async () => {
    const { home, addProvider, set, status } = await ownedHome({ runtime })
    const hook = await webhookOf(home)
    await set('alerts', 'webhook', hook.url)
    const prices = { [CLOUD_MODEL]: { input: 1000, output: 2000 } }
    const { engine, value, turn } = await addProvider('far', { prices, costPerMonth: 10 })
    await turn('on')
    engine.fallback = (answer) => {
      answer.text('ok').usage = { prompt: 1000, completion: 1000 }
    }
    const ask = () => home.user.chat('A private matter', {}, PINNED).then((response) => response.json())
    const backup = join(home.folder, 'backup.jsonl.gz')
    await home.cli(['backup', backup])
    for (let n = 0; n < 2; n++) await ask()
    expect(await status()).toMatchObject({ spent: [{ provider: 'far', userId: home.user.id, cost: 6 }], alerts: [] })
    await ask()
    await soon(() => hook.posts).toMatchObject([
      { kind: 'money', text: 'hearthgate: far has cost $9.00 of its $10.00 this month.' },
    ])
    // A kill before the gateway has noted the webhook's reply would repeat the warning.
    await sleep(500)
    await home.gateway.restart()
    await ask()
    expect(engine.requests.at(-1).body).toSatisfy(
      ({ max_tokens, max_completion_tokens }) => (max_tokens ?? max_completion_tokens) < 500,
    )
    expect([(await ask()).error.message, hook.posts.length]).toEqual([expect.stringContaining("month's money"), 1])
    expect(JSON.stringify(hook.posts)).not.toContain('private')
    expect((await home.admin.json('GET', '/admin/api/requests?outcome=refused')).data).toHaveLength(1)

    await home.cli(['restore', backup, '--yes'])
    await set('cloud', 'far', null)
    await set('cloud', 'renamed', { ...value, apiKey: 'same' })
    await home.admin.json('POST', '/admin/api/providers/renamed/on', { baseUrl: value.baseUrl })
    await set('models', 'fast', { model, cloud: 'mini' })
    expect((await ask()).error.message).toContain("month's money")
    expect((await status()).unpriced).toEqual([{ provider: 'renamed', model: 'mini' }])
  })

  test('a host that stays offline is warned of, with nobody looking', async () => {
    const { home, set, status } = await ownedHome({ runtime, config: { alerts: { offlineFor: '2s' } } })
    const hook = await webhookOf(home)
    await set('alerts', 'webhook', hook.url)
    await home.daemon.kill()
    await soon(() => hook.posts).toMatchObject([{ kind: 'offline', host: 'desk' }])
    expect((await home.cli(['status'])).stdout).toContain('Warning: desk has been offline')
    await home.daemon.start()
    expect([(await status()).alerts, hook.posts.length]).toEqual([[], 1])
  })
})
