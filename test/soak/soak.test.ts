import { expect, onTestFinished, test } from 'vitest'
import { signIn } from '../support/device.ts'
import { MODEL } from '../support/engine.ts'
import { RUNTIMES, startHome } from '../support/home.ts'
import { complaintsOf } from './complaints.ts'
import { soak } from './soak.ts'

// A soak mostly waits, so the two runtimes can share the time.
test.concurrent.for(RUNTIMES)(
  'on %s, through every fault and beside a hostile member, each request ends rightly or in an error, and nothing is lost',
  {
    timeout: 400_000,
  },
  async (runtime, { expect }) => {
    const result = await soak({ runtime, streams: 60, rounds: 1, calmSeconds: 4, seed: 'short' })
    expect(complaintsOf(result)).toEqual([])
    expect(result.underFaults.outcomes.right).toBeGreaterThan(100)
  },
)

test('on a full disk writes are refused, home still answers, and nothing acknowledged is lost', {
  timeout: 90_000,
}, async () => {
  // A limit on file size fails writes as a full disk does, and needs no root.
  const wrapper = ['bash', '-c', 'ulimit -f 1500; exec "$@"', '-']
  const home = await startHome({ cloud: true, wrapper })
  onTestFinished(() => home.stop())
  const device = await signIn(home, home.user.id)
  const kept = []
  const refusals = []
  for (let size = 100_000; size > 1; ) {
    const response = await device.post('/app/api/conversations', {
      action: 'ask',
      position: 0,
      model: MODEL,
      homeOnly: true,
      text: 'x'.repeat(size),
    })
    if (response.ok) kept.push((await response.json()).conversation.id)
    else {
      refusals.push(response.status)
      size = Math.floor(size / 10)
    }
  }
  expect(new Set(refusals)).toEqual(new Set([507]))
  let spending: Response
  do spending = await home.user.chat('spend', {}, { headers: { 'x-hearthgate-route': 'cloud' } })
  while (spending.ok)
  expect([spending.status, await home.user.ask('still there?')]).toEqual([507, 'ok'])

  wrapper.length = 0
  await home.gateway.restart()
  expect((await device.json('GET', '/app/api/conversations')).data.map(({ id }) => id).sort()).toEqual(kept.sort())
})
