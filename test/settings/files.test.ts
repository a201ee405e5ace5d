import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { streamed } from '../support/client.ts'
import { CLOUD_MODEL, MODEL as model } from '../support/engine.ts'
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
