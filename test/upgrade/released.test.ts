// The files in 0.1.0/ were written by commit eab17b6, on each runtime, and must never be written anew.
// RUNTIME.json holds that household's config, a key, its daemon's files, and what its APIs answered at the time.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { SignJWT } from 'jose'
import { expect, onTestFinished, test } from 'vitest'
import { Client } from '../support/client.ts'
import { Device, signIn } from '../support/device.ts'
import { startEngine } from '../support/engine.ts'
import { Home, RUNTIMES } from '../support/home.ts'
import { freePort } from '../support/network.ts'
import { BIN, Part } from '../support/part.ts'
import { writeConfig } from '../support/runtimes.ts'
import { waitFor } from '../support/wait.ts'

const fixture = (name) => join(import.meta.dirname, '0.1.0', `${name}.gz`)
const unpacked = (name) => gunzipSync(readFileSync(fixture(name)))
const householdOf = (runtime) => JSON.parse(unpacked(`${runtime}.json`))

function write(file, content) {
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(file, content)
}

async function stoppedHome(runtime, { config }) {
  const home = new Home(await freePort(), { runtime })
  onTestFinished(() => home.stop())
  return Object.assign(home, { config })
}

/** A stored cookie would expire, so this signs one as 0.1.0 did. */
async function browserOf(home, deviceId) {
  const jwt = await new SignJWT({ sub: deviceId, aud: 'hearthgate-device' })
    .setProtectedHeader({ alg: 'HS256' })
    .setExpirationTime('1d')
    .sign(Buffer.from(`hearthgate-device ${home.admin.key}`))
  return Object.assign(new Device(home.url, 'none'), { cookie: `hearthgate=${jwt}` })
}

async function expectWhole(home, { admin, member, deviceId, key, daemonFiles }) {
  for (const [path, data] of Object.entries(admin))
    expect((await home.admin.json('GET', path)).data).toMatchObject(data)
  expect(admin['/admin/api/requests?only=cloud']).toHaveLength(1)
  const browser = await browserOf(home, deviceId)
  for (const [path, reply] of Object.entries(member)) expect(await browser.json('GET', path)).toMatchObject(reply)
  const [path, { entries }] = Object.entries(member).find(([, reply]) => reply.entries?.[0].photos.length)
  expect([...(await (await browser.get(`${path}/photos/${entries[0].photos[0]}`)).bytes())]).toEqual([0, 1, 2])

  const engine = await startEngine()
  const dataDir = join(home.folder, 'daemon')
  for (const [name, text] of Object.entries(daemonFiles)) write(join(dataDir, name), text)
  const file = writeConfig(`${dataDir}.yaml`, {
    dataDir,
    daemon: { gateway: home.url, engines: [{ url: engine.url }] },
  })
  const daemon = new Part(() => ({ command: [process.execPath, BIN, 'daemon', '--config', file] }))
  onTestFinished(() => Promise.all([daemon.kill(), engine.stop()]))
  await daemon.start()
  expect(await waitFor('an answer', () => new Client(home.url, key).ask('Still there?'))).toBe('ok')
}

test.each(RUNTIMES)('what 0.1.0 stored on %s opens whole', { timeout: 90_000 }, async (runtime) => {
  const household = householdOf(runtime)
  const home = await stoppedHome(runtime, household)
  write(join(home.dataDir, household.file), unpacked(`${runtime}.sqlite`))
  await home.gateway.start()
  await expectWhole(home, household)
})

test.each(RUNTIMES)('a backup of 0.1.0 restores whole on %s', { timeout: 90_000 }, async (runtime) => {
  const household = householdOf('node')
  const home = await stoppedHome(runtime, household)
  await home.gateway.start()
  expect(await home.cli(['restore', fixture('backup.jsonl'), '--yes'])).toMatchObject({ code: 0 })
  await expectWhole(home, household)
})

test('a backup in which 0.1.0 wrote line breaks for U+2028 restores whole', async () => {
  const home = await stoppedHome('node', { config: {} })
  await home.gateway.start()
  expect(await home.cli(['restore', fixture('separators.jsonl'), '--yes'])).toMatchObject({ code: 0 })
  const [person] = (await home.admin.json('GET', '/admin/api/users')).data
  const browser = await signIn(home, person.id)
  const [{ id }] = (await browser.json('GET', '/app/api/conversations')).data
  const { entries } = await browser.json('GET', `/app/api/conversations/${id}`)
  expect(entries.map(({ text }) => text)).toEqual([
    'A pasted\u2028"line\u2028東京\\\u2028',
    'One\u2028"two"\\\u2028three',
  ])
})
