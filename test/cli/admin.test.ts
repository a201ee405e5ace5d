import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { Client } from '../support/client.ts'
import { Device, signIn } from '../support/device.ts'
import { useHome } from '../support/each-runtime.ts'
import { MODEL } from '../support/engine.ts'
import { startHome } from '../support/home.ts'
import { waitFor } from '../support/wait.ts'

const home = useHome()
const json = async (...args) => JSON.parse((await home().cli([...args, '--json'])).stdout)

test('a person is invited, changed, given a key and removed', async () => {
  const invited = await home().cli(['invite', 'おばあちゃん', '--cloud', 'no'])
  expect(invited.stdout).toContain('█')
  const device = new Device(home().url, '-')
  await device.join(/http\S+/.exec(invited.stdout)[0])
  await json('users', 'set', 'おばあちゃん', '--tokens-per-day', '50,000', '--tools', 'files, notes', '--budget', '3s')
  expect(await device.json('GET', '/app/api/me')).toMatchObject({
    name: 'おばあちゃん',
    owner: false,
    cloud: false,
    requestsPerMinute: 60,
    tokensPerDay: 50_000,
    tools: ['files', 'notes'],
    firstTokenMs: 3000,
  })
  const keyed = new Client(home().url, (await json('users', 'add-key', 'おばあちゃん')).key)
  expect(await keyed.ask('hi')).toBe('ok')
  expect((await home().cli(['users'])).stdout).toContain('/ 50,000')
  await json('users', 'remove', 'おばあちゃん')
  expect([(await keyed.chat('hi')).status, (await device.get('/app/api/me')).status]).toEqual([401, 401])
})

test('a locked-out owner gets a new link', async () => {
  const device = new Device(home().url, '-')
  await device.join((await json('invite')).link)
  expect((await device.get('/metrics')).status).toBe(200)
})

test('hosts are added, shown and removed', async () => {
  expect((await home().cli(['hosts', 'add', 'attic'])).stdout).toContain(
    `hearthgate daemon --gateway ${home().url} --token hgh_`,
  )
  expect((await home().cli(['status'])).stdout).toMatch(/desk +online .*test-chat[\s\S]*attic +not enrolled/)
  await json('hosts', 'remove', 'attic')
  expect((await json('hosts')).data.map(({ name }) => name)).toEqual(['desk'])
})

test.each([
  [['users', 'set', 'nobody', '--cloud', 'no'], {}, /no person named nobody/],
  [['users', 'add', 'x', '--concurrent', 'many'], {}, /--concurrent: write a whole number/],
  [['users', 'add', 'a\u001b[2J'], {}, /control characters/],
  [['status'], { HEARTHGATE_ADMIN_KEY: 'wrong' }, /not the admin key/],
  [['gateway'], {}, /another gateway is running on/],
  [['daemon', '--gateway', 'http://gateway.example', '--token', 'x'], {}, /allowPlaintext/],
  [['--config', 'absent.yaml', 'up'], {}, /absent.yaml: there is no such file/],
])('%j fails in one clear line', async (args, env, message) => {
  const { code, stderr } = await home().cli(args, { env })
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^hearthgate: .*\n$/)])
  expect(stderr).toMatch(message)
})

test('a backup moves everything from Node to the Worker and back', { timeout: 180_000 }, async () => {
  const device = await signIn(home(), home().user.id)
  const question = {
    action: 'ask',
    position: 0,
    model: MODEL,
    homeOnly: false,
    text: 'Keep 東京😀',
    photos: [`data:image/png;base64,${'QUJD'.repeat(200_000)}`],
  }
  const path = `/app/api/conversations/${(await device.json('POST', '/app/api/conversations', question)).conversation.id}`
  const before = await waitFor('the answer', () => device.json('GET', path).then((read) => read.entries[1].end && read))
  const far = await startHome({ runtime: 'worker', host: false })
  onTestFinished(() => far.stop())
  const [there, back] = ['there.gz', 'back.gz'].map((name) => join(home().folder, name))
  for (const [where, ...args] of [
    [home(), 'backup', there],
    [far, 'restore', there, '--yes'],
    [far, 'backup', back],
  ])
    expect(await where.cli(args)).toMatchObject({ code: 0, stderr: '' })
  expect((await new Client(far.url, home().user.key).openai.models.list()).data[0].id).toBe(MODEL)

  await device.json('DELETE', path)
  writeFileSync(there, readFileSync(back).subarray(0, -20))
  expect((await home().cli(['restore', there, '--yes'])).stderr).toContain('Nothing was changed')
  expect((await device.get(path)).status).toBe(404)
  expect((await home().cli(['restore', back, '--yes'])).code).toBe(0)
  expect(await device.json('GET', path)).toEqual(before)
  expect((await (await device.get(`${path}/photos/${before.entries[0].photos[0]}`)).bytes()).length).toBe(600_000)
  await waitFor('the daemon', async () => (await home().user.ask('hi')) === 'ok')
})
