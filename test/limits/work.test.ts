import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest'
import { WorkShares } from '../../gateway/state/usage/shares.ts'
import { Client } from '../support/client.ts'
import { signIn } from '../support/device.ts'
import { useHome } from '../support/each-runtime.ts'
import { MODEL } from '../support/engine.ts'
import { waitFor } from '../support/wait.ts'
import { fault, household } from './household.ts'
import { CHAT, outcomeOf, refused, SERVED, withValues } from './requests.ts'

const TOO_MUCH = 'took the gateway too much work'

describe('the share of work', () => {
  beforeEach(() => vi.useFakeTimers())
  afterEach(() => vi.useRealTimers())

  test.each([
    [10, 250e6],
    [60, 250e6],
    [180, 750e6],
  ])('at %i requests a minute is %i steps, and comes back after the minute', async (requestsPerMinute, steps) => {
    const { people, ann, bob } = await household()
    const user = people.update(ann.user.id, { requestsPerMinute })
    const work = new WorkShares()
    work.charge(user, steps - 1)
    expect(() => work.check(user)).not.toThrow()
    work.charge(user, 1)
    vi.advanceTimersByTime(59_000)
    expect(() => work.check(user)).toThrow(fault(429, TOO_MUCH))
    expect(() => work.check(bob.user)).not.toThrow()
    vi.advanceTimersByTime(1000)
    expect(() => work.check(user)).not.toThrow()
  })
})

// Steps are counted, not timed, so one runtime stands for both.
describe('a person who has had their share', () => {
  const home = useHome()

  test('is refused through every key, end user and device, while others are served', async () => {
    const { admin, url, user: other } = home()
    const heavy = await home().addUser('heavy', { requestsPerMinute: 60 })
    const { key } = await admin.json('POST', `/admin/api/users/${heavy.id}/keys`, { name: 'app', trusted: true })
    const device = await signIn(home(), heavy.id)
    const question = { action: 'ask', position: 0, model: MODEL, text: 'hi' }
    const path = `/app/api/conversations/${(await device.json('POST', '/app/api/conversations', question)).conversation.id}`
    await waitFor('the answer', async () => (await device.json('GET', path)).entries[1].end)

    // Each of these bodies costs a little over 10 million steps to parse, whether or not its model exists.
    const costly = JSON.stringify({ ...withValues(200_000), model: 'absent' })
    const app = new Client(url, key)
    const asEndUser = (n) => outcomeOf(app.post(CHAT, costly, { headers: { 'x-hearthgate-user': `guest${n}` } }))
    for (let n = 0; n < 24; n++) expect((await asEndUser(n)).status).toBe(404)
    expect(await outcomeOf(heavy.chat('hi'))).toEqual(SERVED)
    expect((await asEndUser(24)).status).toBe(404)

    const refusal = await heavy.chat('hi')
    expect(Number(refusal.headers.get('retry-after'))).toBeGreaterThan(0)
    for (const response of [refusal, app.chat('hi'), device.get(path), device.get('/app/api/conversations?q=hi')])
      expect(await outcomeOf(response)).toEqual(refused(429, TOO_MUCH))
    expect(await other.ask('hi')).toBe('ok')
    await admin.json('PATCH', `/admin/api/users/${heavy.id}`, { requestsPerMinute: 120 })
    expect(await heavy.ask('hi')).toBe('ok')
  })
})
