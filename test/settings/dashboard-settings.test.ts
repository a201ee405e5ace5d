import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { signIn } from '../support/device.ts'
import { MODEL as model } from '../support/engine.ts'
import { RUNTIMES } from '../support/home.ts'
import { waitFor } from '../support/wait.ts'
import { ownedHome, SETTINGS } from './owner.ts'

const broken = (answer) => answer.refuse(500)

describe.each(RUNTIMES)('on %s', { timeout: 90_000 }, (runtime) => {
  test("entries have the file's schema, one owner each, and a base", async () => {
    const { home, change, set, entry } = await ownedHome({
      runtime,
      config: { budget: { stall: '1m' }, models: { Fast: { model } } },
    })
    const refusal = async (...args) => {
      const response = await change(...args)
      return [response.status, (await response.json()).error?.message]
    }
    for (const [args, status, words] of [
      [['budget', 'stall', '5s'], 409, 'config file sets'],
      [['models', 'fast', { model }], 409, 'config file sets'],
      [['budget', 'turn', 5], 400, 'budget.turn: write a number with a unit'],
      [['assistants', 'a', { model, sytem: 'x' }], 400, 'assistants.a.sytem: unknown key'],
      [['assistants', 'a', { model, done: { changed: '/etc' } }], 400, 'only the config file can name a folder'],
      [['general', 'mcpServers', {}], 400, 'only the config file'],
      [['general', 'daemon', { engines: [] }], 400, 'only the config file'],
      [['general', 'timeZone', 'Mars'], 400, 'write a time zone'],
      [['cloud', 'far', { baseUrl: 'far', model }], 400, 'cloud.far.baseUrl: write an address'],
      [['cloud', 'far', { baseUrl: 'https://far.example', model, costPerMonth: 5 }], 400, 'needs a price'],
      [['budget', 'turn', '5s', '4s'], 409, 'changed meanwhile'],
    ])
      expect(await refusal(...args)).toEqual([status, expect.stringContaining(words)])
    expect(await entry('stall')).toMatchObject({ value: '1m', locked: true })

    await set('assistants', 'poet', { model, system: `Rhyme. $${'{HEARTHGATE_ADMIN_KEY}'}` })
    await home.user.ask('Hello', { model: 'poet' })
    expect(home.engine.seen('Hello')[0].prompt).toContain('{HEARTHGATE_ADMIN_KEY}')
    await set('assistants', 'poet', null)
    expect((await home.user.chat('Hello', { model: 'poet' })).status).toBe(404)
    expect((await (await signIn(home, home.user.id)).get(SETTINGS)).status).toBe(403)
  })

  test('a key is written and never read, outlasts a backup, and follows no new address', async () => {
    const { home, addProvider, set, outcome, entry } = await ownedHome({ runtime })
    const { engine, value, turn } = await addProvider('far')
    await set('alerts', 'webhook', `${engine.url}/hook/secret-of-the-hook`)
    home.engine.fallback = broken
    expect([await outcome(), engine.requests]).toEqual(['engine_error', []])
    await turn('on')
    await set('cloud', 'far', { ...value, maxTokens: 500 })
    expect([await outcome(), engine.requests[0].headers.authorization]).toEqual(['far', 'Bearer sk-secret-of-far'])

    const file = join(home.folder, 'backup.jsonl.gz')
    await home.cli(['backup', file])
    const stored = readdirSync(home.dataDir, { recursive: true, withFileTypes: true }).filter((each) => each.isFile())
    const read = (path) => home.admin.get(`/admin/api/${path}`).then((response) => response.text())
    const all = [
      ...stored.map((each) => readFileSync(join(each.parentPath, each.name), 'latin1')),
      home.log,
      ...(await Promise.all(['settings', 'status', 'backup'].map(read))),
    ]
    expect(all.filter((text) => text.includes('secret-of'))).toEqual([])

    const other = await home.adopt()
    await set('cloud', 'far', { ...value, baseUrl: `${other.url}/v1` })
    expect([await entry('far'), await outcome(), other.requests]).toMatchObject([
      { hasSecret: false, enabled: false },
      'engine_error',
      [],
    ])
    await set('cloud', 'far', { ...value, baseUrl: `${other.url}/v1`, apiKey: 'another' })
    await expect(turn('on')).rejects.toThrow('another address')

    expect((await home.cli(['restore', file, '--yes'])).code).toBe(0)
    expect(await entry('far')).toMatchObject({ hasSecret: true, enabled: false })
    await turn('on')
    expect(await outcome()).toBe('far')

    const moved = await ownedHome({ runtime: 'node', host: false, env: { HEARTHGATE_ADMIN_KEY: 'another-admin-key' } })
    expect((await moved.home.cli(['restore', file, '--yes'])).code).toBe(0)
    expect(await moved.entry('far')).toMatchObject({ value: { maxTokens: 500 }, hasSecret: false, enabled: false })
    expect((await moved.status()).lostWebhook).toBe(true)
  })

  test('a request keeps the settings that it began with, except for consent', async () => {
    const { home, addProvider, set, outcome } = await ownedHome({ runtime })
    const { engine, value, turn } = await addProvider('far')
    async function changedMidway(change) {
      await turn('on')
      const gate = Promise.withResolvers()
      for (const each of [home.engine, engine]) each.reset()
      home.engine.on('Hello', (answer) => gate.promise.then(() => broken(answer)))
      const answer = outcome()
      await waitFor('the request', () => home.engine.seen('Hello')[0])
      await change()
      gate.resolve()
      return [await answer, engine.requests.map(({ body }) => body.model)]
    }
    expect(await changedMidway(() => set('cloud', 'far', { ...value, model: 'newer' }))).toEqual(['ok', [value.model]])
    expect(await changedMidway(() => turn('off'))).toEqual(['engine_error', []])
    expect(await changedMidway(() => set('models', model, { cloud: false }))).toEqual(['engine_error', []])
  })
})
