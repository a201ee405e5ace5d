import { describe, expect, test } from 'vitest'
import { Approvals } from '../../gateway/state/approvals.ts'
import { endUser, fault, household } from './household.ts'

test('a person may have 100 keys and 100 devices, and removing one makes room', async () => {
  const { people, ann, bob } = await household()
  const adders = {
    keys: ({ user }) => people.addKey(user.id, 'key'),
    devices: async ({ user }) => people.accept((await people.invite(user.id, 60_000)).token, 'phone'),
  }
  people.revoke(ann.credential.id)
  for (const [kind, add] of Object.entries(adders)) {
    const { id } = await add(ann)
    for (let n = 1; n < 100; n++) await add(ann)
    await expect(add(ann)).rejects.toEqual(fault(409, `may have 100 ${kind}`))
    await expect(add(bob)).resolves.toHaveProperty('id')
    people.revoke(id)
    await expect(add(ann)).resolves.toHaveProperty('id')
  }
})

describe('open approvals', () => {
  const TOO_MANY = fault(429, '100 approvals are already open')

  async function asking() {
    const { db, ann, bob } = await household()
    const approvals = new Approvals(db, () => 3_600_000)
    let asked = 0
    const ask = (caller) =>
      approvals.ask(caller, { assistant: 'clerk', server: 'files', tool: 'write', arguments: `{"n":${asked++}}` })
    return { approvals, ask, ann, bob }
  }

  test('are 100 for a person, and withdrawing one makes room', async () => {
    const { approvals, ask, ann, bob } = await asking()
    const [first] = Array.from({ length: 100 }, () => ask(ann))
    expect(() => ask(ann)).toThrow(TOO_MANY)
    expect(ask(bob).state).toBe('pending')
    approvals.withdraw(ann, first.id)
    expect(ask(ann).state).toBe('pending')
  })

  test("count a person's end users too", async () => {
    const { ask, ann } = await asking()
    for (let n = 0; n < 100; n++) ask(endUser(ann, n))
    expect(() => ask(endUser(ann, 'one more'))).toThrow(TOO_MANY)
  })
})
