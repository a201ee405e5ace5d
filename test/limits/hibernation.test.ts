import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { Client } from '../support/client.ts'
import { useHome } from '../support/each-runtime.ts'
import { waitFor } from '../support/wait.ts'

/** The last write comes 5 s after a request, and workerd evicts an object 10 s after that. */
const IDLE_MS = 17_000

const home = useHome({ runtime: 'worker', proxy: true })

test("the daemon's socket outlasts the object's memory, and carries the next chat", { timeout: 90_000 }, async () => {
  const { url, admin, host } = home()
  const hostView = async () => (await admin.json('GET', '/admin/api/hosts')).data[0]
  const user = await home().addUser('sleeper', { requestsPerMinute: 2 })
  expect(await user.ask('before')).toBe('ok')
  const { connectedAt } = await hostView()
  const { connections } = host.proxy

  // Wrong keys are counted only in memory, so a throttle that ends before its time shows a new object.
  const guess = () => new Client(url, 'hg_wrong').get('/v1/models')
  const throttled = await waitFor('the throttle', () => guess().then((response) => response.status === 429 && response))
  const throttledUntil = Date.now() + 1000 * (Number(throttled.headers.get('retry-after')) - 2)
  let status = 429
  // Each look wakes the object, so the looks are far apart.
  while (status === 429 && Date.now() + IDLE_MS < throttledUntil) {
    await sleep(IDLE_MS)
    status = (await guess()).status
  }
  expect({ status, early: Date.now() < throttledUntil }).toEqual({ status: 401, early: true })

  expect(await user.ask('after')).toBe('ok')
  expect(await hostView()).toMatchObject({ online: true, connectedAt })
  expect(host.proxy.connections).toBe(connections)
  // The first chat still counts, so it was written before the eviction.
  expect((await user.chat('a third')).status).toBe(429)
})
