import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { Client } from '../support/client.ts'
import { useHome } from '../support/each-runtime.ts'
import { freePort } from '../support/network.ts'
import { BIN, Part, run } from '../support/part.ts'
import { writeConfig } from '../support/runtimes.ts'
import { waitFor } from '../support/wait.ts'

const other = useHome()

/** `hearthgate up` with a folder of its own. It borrows the other household's engine. */
async function startUp(name) {
  const { folder, engine, admin } = other()
  const listen = `127.0.0.1:${await freePort()}`
  const config = { listen, dataDir: join(folder, name), daemon: { engines: [{ url: engine.url }] } }
  const file = writeConfig(join(folder, `${name}.yaml`), config)
  const env = { HOME: folder, HEARTHGATE_ADMIN_KEY: admin.key }
  const launch = (...args) => ({ command: [process.execPath, BIN, '--config', file, ...args], env })
  const up = new Part(
    () => launch('up'),
    () => up.log.includes('curl'),
  )
  onTestFinished(() => up.kill())
  await up.start()
  const url = `http://${listen}`
  return { up, url, admin: new Client(url, admin.key), cli: (...args) => run(launch(...args)) }
}

const printedKeys = (up) => [...up.log.matchAll(/^\s*Key +(\S+)/gm)].map(([, key]) => key)

test("after another machine's backup is restored, `up` serves its people and prints a key that works", async () => {
  const file = join(other().folder, 'other.gz')
  await other().cli(['backup', file])
  const { up, url, cli } = await startUp('moved')
  expect(await cli('restore', file, '--yes')).toMatchObject({ code: 0 })
  await waitFor('a new greeting', () => printedKeys(up).length === 2)
  for (const key of [other().user.key, printedKeys(up)[1]]) expect(await new Client(url, key).ask('hi')).toBe('ok')
  expect(await up.kill('SIGTERM')).toBe(0)
})

test('after its own host is removed, `up` goes on serving and says what it did', async () => {
  const { up, url, admin } = await startUp('removed')
  const [host] = (await admin.json('GET', '/admin/api/hosts')).data
  await admin.json('DELETE', `/admin/api/hosts/${host.id}`)
  await waitFor('the notice', () => up.log.includes('it was added again'))
  expect(await new Client(url, printedKeys(up)[0]).ask('hi')).toBe('ok')
  expect((await admin.json('GET', '/admin/api/hosts')).data).toHaveLength(1)
})
