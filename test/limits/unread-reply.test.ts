import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { get } from 'node:http'
import { Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { setTimeout } from 'node:timers/promises'
import { expect, onTestFinished, test, vi } from 'vitest'
import { startGateway } from '../../gateway/runtime/node/server.ts'
import { parseConfig } from '../../shared/config/parse.ts'
import { gatewayConfig } from '../../shared/config/schema.ts'
import { Client } from '../support/client.ts'
import { freePort } from '../support/network.ts'

// On Node, a request holds its memory until its reply has been written out.
test('a caller that reads nothing of a whole reply for 60 s is cut off', async () => {
  const dataDir = mkdtempSync(join(tmpdir(), 'hearthgate-test-'))
  const settings = JSON.stringify({ dataDir, listen: `127.0.0.1:${await freePort()}` })
  const { url, stop } = await startGateway(parseConfig(gatewayConfig, settings, 'config', {}), {}, 'admin-key', dataDir)
  onTestFinished(async () => {
    vi.restoreAllMocks()
    await stop()
    rmSync(dataDir, { recursive: true, force: true })
  })
  // The list of these people is 15 MB, which is more than the sockets' buffers take.
  const admin = new Client(url, 'admin-key')
  const models = Array(500).fill('m'.repeat(500))
  for (let n = 0; n < 60; n++) await admin.json('POST', '/admin/api/users', { name: `person ${n}`, models, key: false })

  // Sockets have timers of their own, which can't be faked, so a minute is made to last 300 ms.
  const setIdleTime = Socket.prototype.setTimeout
  vi.spyOn(Socket.prototype, 'setTimeout').mockImplementation(function (ms, ...rest) {
    return setIdleTime.call(this, ms === 60_000 ? 300 : ms, ...rest)
  })
  const unread = async () => {
    const headers = { authorization: `Bearer ${admin.key}` }
    return (await once(get(`${url}/admin/api/users`, { headers, agent: false }), 'response'))[0]
  }
  const endOf = (response) =>
    text(response).then(
      () => 'whole',
      () => 'cut off',
    )
  expect(await endOf(await unread())).toBe('whole')
  const idle = await unread()
  await setTimeout(1500)
  expect(await endOf(idle)).toBe('cut off')
})
