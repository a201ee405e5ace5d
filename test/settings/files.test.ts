import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { Client, streamed } from '../support/client.ts'
import { CLOUD_MODEL, MODEL as model } from '../support/engine.ts'
import { freePort } from '../support/network.ts'
import { BIN, Part } from '../support/part.ts'
import { writeConfig } from '../support/runtimes.ts'
import { toolFolder, toolServersUp } from '../support/tool-servers.ts'
import { waitFor } from '../support/wait.ts'
import { ownedHome, soon } from './owner.ts'

/** Saves as many editors do: to another file, which then takes its place. */
function editorOf(file) {
  const first = JSON.parse(readFileSync(file, 'utf8'))
  return (change) => renameSync(writeConfig(`${file}.new`, change(structuredClone(first))), file)
}

test('the gateway follows its file, keeps the old settings after a bad edit, and doctor says so', {
  timeout: 90_000,
}, async () => {
  const { home, outcome, status, addProvider, entry } = await ownedHome()
  const edit = editorOf(home.configFile)
  const { value, turn } = await addProvider('far')
  await turn('on')
  const cloud = [{ ...value, name: 'far', apiKey: 'of-the-file', model: CLOUD_MODEL }]
  edit((config) => ({ ...config, cloud, models: { fast: { model } } }))
  await soon(() => outcome({ model: 'fast' })).toBe('ok')
  expect(await entry('far')).toMatchObject({ locked: true, enabled: true })

  for (const [spoil, cause] of [
    [() => edit((config) => ({ ...config, cloud: [{ ...cloud[0], modle: 'x' }] })), 'cloud.0.modle: unknown key'],
    [() => writeFileSync(home.configFile, 'models: ['), 'not valid YAML'],
    [() => writeFileSync(home.configFile, ''), 'it is empty'],
    [() => rmSync(home.configFile), 'no such file'],
  ]) {
    spoil()
    await soon(async () => (await status()).file.trouble).toContain(cause)
    expect(await outcome({ model: 'fast' })).toBe('ok')
  }
  const unread = writeConfig(join(home.folder, 'other.yaml'), { models: { slow: { model } }, daemon: { engines: [] } })
  expect((await home.cli(['doctor', '--config', unread])).stdout).toMatch(
    /keeps its old settings[\s\S]*not running what this file says of slow[\s\S]*ok +cloud +\S+ at far/,
  )

  edit((config) => ({ ...config, listen: '127.0.0.1:1' }))
  await soon(async () => (await status()).file).toEqual({ needsRestart: ['listen'] })
  expect([await outcome({ model: 'fast' }), await entry('far')]).toMatchObject([
    'model_not_found',
    { locked: false, enabled: false },
  ])
})

test('the daemon follows its file, and disturbs no answer, no tunnel and no other tool server', {
  timeout: 90_000,
}, async () => {
  const shop = toolFolder()
  onTestFinished(shop.remove)
  const { home, outcome, status } = await ownedHome({ cloud: true, daemon: { mcpServers: { files: shop.files } } })
  await toolServersUp(home, 1)
  const edit = editorOf(home.host.configFile)
  const host = async () => (await status()).hosts[0]
  const { connectedAt } = await host()
  const gate = Promise.withResolvers()
  home.engine.on('story', (answer) => answer.text('Once') && gate.promise.then(() => ' upon a time'))
  const story = streamed(home.user, 'A story')
  await waitFor('the story', () => home.engine.seen('story')[0])

  const second = await home.adopt({ models: [model, 'second'] })
  const more = { mcpServers: { files: shop.files, office: shop.office }, libraries: { shelf: { path: shop.folder } } }
  edit(({ daemon, ...rest }) => ({ ...rest, daemon: { ...daemon, ...more, models: { [model]: { context: 4000 } } } }))
  const meanwhile = new Set()
  await soon(async () => {
    const { engines, toolServers } = await host()
    meanwhile.add(await outcome()).add(toolServers[0].online)
    return [engines[0].models[0].context, toolServers.filter(({ online }) => online).length]
  }).toEqual([4000, 3])

  edit(({ daemon, ...rest }) => ({
    ...rest,
    daemon: { ...daemon, mcpServers: {}, engines: [{ url: second.url, slots: 8 }] },
  }))
  await soon(() => outcome({ model: 'second' })).toBe('ok')
  await toolServersUp(home, 0)
  gate.resolve()
  expect([(await story).text, meanwhile, home.cloud.requests]).toEqual(['Once upon a time', new Set(['ok', true]), []])

  edit((config) => ({ ...config, daemon: { ...config.daemon, context: 'large' } }))
  await soon(async () => (await host()).file?.trouble).toContain('daemon.context')
  expect([await outcome({ model: 'second' }), (await host()).connectedAt]).toEqual(['ok', connectedAt])
})

test("a file that says nothing of the cloud leaves the dashboard's model at home", async () => {
  const { home, set, outcome, entry } = await ownedHome({ cloud: true })
  home.engine.fallback = (answer) => answer.refuse(500)
  await set('models', model, { cloud: false })
  editorOf(home.configFile)((config) => ({ ...config, models: { [model]: { budget: { firstToken: '20s' } } } }))
  await soon(() => entry(model)).toMatchObject({ locked: true })
  expect(await outcome()).toBe('engine_error')
  await set('models', model, null)
  expect(await outcome()).toBe('ok')
})

test('under `up`, a mistake in either half keeps the old settings of both', { timeout: 60_000 }, async () => {
  const { home } = await ownedHome({ host: false })
  const [engine, port] = [await home.adopt(), await freePort()]
  const [models, daemon] = [{ fast: { model } }, { engines: [{ url: engine.url }] }]
  const file = writeConfig(join(home.folder, 'up.yaml'), { listen: `127.0.0.1:${port}`, dataDir: 'up', models, daemon })
  const up = new Part(() => ({
    command: [process.execPath, BIN, 'up', '--config', file],
    env: { HEARTHGATE_ADMIN_KEY: 'key' },
  }))
  onTestFinished(() => up.kill())
  await up.start()
  await waitFor('the greeting', () => up.log.includes('hearthgate is up'))
  const status = () => new Client(`http://127.0.0.1:${port}`, 'key').json('GET', '/admin/api/status')
  editorOf(file)(({ models, ...rest }) => ({ ...rest, daemon: { ...daemon, models } }))
  await soon(async () => (await status()).file.trouble).toContain('daemon.models.fast')
  expect((await status()).models).toContain('fast')
  const { stdout } = await home.cli(['doctor', '--config', file, '--url', `http://127.0.0.1:${port}`], {
    env: { HEARTHGATE_ADMIN_KEY: 'key' },
  })
  expect(stdout).toMatch(/fail +config[\s\S]*the gateway keeps its old settings/)
})
