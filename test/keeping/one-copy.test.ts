import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { onEachRuntime, useHome } from '../support/each-runtime.ts'
import { freePort } from '../support/network.ts'
import { BIN, run } from '../support/part.ts'
import { writeConfig } from '../support/runtimes.ts'
import { waitFor } from '../support/wait.ts'

const hearthgate = (home, ...args) => run({ command: [process.execPath, BIN, ...args], env: { HOME: home.folder } })
const nodeHome = useHome()

test('a second gateway on one dataDir stops and says why, and the first goes on', async () => {
  const home = nodeHome()
  const file = writeConfig(`${home.folder}/second.yaml`, {
    dataDir: home.dataDir,
    listen: `127.0.0.1:${await freePort()}`,
  })
  for (const command of ['gateway', 'up'])
    expect(await hearthgate(home, command, '--config', file)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`another gateway is running on ${home.dataDir}`),
    })
  expect(await home.user.ask('hi')).toBe('ok')
})

test('a gateway with its own dataDir on a port in use says so', async () => {
  const home = nodeHome()
  const file = writeConfig(`${home.folder}/other.yaml`, {
    dataDir: `${home.folder}/other`,
    listen: new URL(home.url).host,
  })
  expect((await hearthgate(home, 'gateway', '--config', file)).stderr).toContain('port is taken')
})

test('the lock does not outlive kill -9', async () => {
  await nodeHome().gateway.restart('SIGKILL')
  expect(await waitFor('an answer', () => nodeHome().user.ask('hi'))).toBe('ok')
})

onEachRuntime({ proxy: true }, (home) => {
  const connectedAt = async () => (await home().admin.json('GET', '/admin/api/hosts')).data[0].connectedAt

  test("a second daemon with one identity stops and says why, and the first one's tunnel stands", async () => {
    const before = await connectedAt()
    expect(await hearthgate(home(), 'daemon', '--config', home().host.configFile)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Another daemon is already connected as desk'),
    })
    expect([await home().user.ask('hi'), await connectedAt()]).toEqual(['ok', before])
  })

  test('a daemon whose old tunnel still looks open is let in again', async () => {
    const before = await connectedAt()
    const { proxy, daemon } = home().host
    proxy.silent = true
    await daemon.kill()
    await setTimeout(100)
    proxy.silent = false
    await daemon.start()
    expect(await connectedAt()).toBeGreaterThan(before)
    expect(await home().user.ask('hi')).toBe('ok')
  })
})
