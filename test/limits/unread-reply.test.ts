import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { get } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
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
  const { url, stop } = await startGateway(parseConfig(gatewayConfig, settings, 'config', {}), 'admin-key', dataDir)
  onTestFinished(async () => {
    vi.useRealTimers()
    await stop()
    rmSync(dataDir, { recursive: true, force: true })
  })
  // The list of these people is 15 MB, which is more than the sockets' buffers take.
  const admin = new Client(url, 'admin-key')
  const models = Array(500).fill('m'.repeat(500))
  for (let n = 0; n < 60; n++) await admin.json('POST', '/admin/api/users', { name: `person ${n}`, models, key: false })

  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'Date', 'performance'] })
  const unread = async () => {
    const headers = { authorization: `Bearer ${admin.key}` }
    return (await once(get(`${url}/admin/api/users`, { headers, agent: false }), 'response'))[0]
  }
  const endOf = (response) =>
    text(response).then(
      () => 'whole',
      () => 'cut off',
    )
  const [slow, idle] = [await unread(), await unread()]
  await vi.advanceTimersByTimeAsync(59_000)
  expect(await endOf(slow)).toBe('whole')
  await vi.advanceTimersByTimeAsync(3000)
  expect(await endOf(idle)).toBe('cut off')
})
