import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { Access } from '../../gateway/access/index.ts'
import { openSqlite } from '../../gateway/runtime/node/sqlite.ts'
import { Records } from '../../gateway/state/records/index.ts'
import { statsOf } from '../../gateway/state/records/stats.ts'
import { openDatabase } from '../../gateway/state/store/database.ts'
import { gatewayConfig } from '../../shared/config/schema.ts'

const DAY = 86_400_000
const config = gatewayConfig.parse({
  cloud: { baseUrl: 'https://cloud.example', apiKey: 'k', model: 'm', tokensPerDay: 1500 },
})

beforeEach(() => vi.useFakeTimers({ now: Date.parse('2027-03-01T23:58:00Z') }))
afterEach(() => vi.useRealTimers())

async function household() {
  const db = await openDatabase(openSqlite(':memory:'))
  const access = new Access(db, config, 'admin')
  async function person(name, fields) {
    const user = access.people.create({ name, ...fields })
    return { user, identity: user.id, credentialId: (await access.people.addKey(user.id, 'key')).id }
  }
  return { db, access, person }
}

test('the minute slides, and outlasts a restart', async () => {
  const { db, access, person } = await household()
  const caller = await person('Ann', { requestsPerMinute: 2 })
  const ask = (gateway) => () => gateway.admit(caller, 'chat', 1, new AbortController()).finish(1)
  ask(access)()
  vi.advanceTimersByTime(40_000)
  ask(access)()
  vi.advanceTimersByTime(19_000)
  const restarted = new Access(db, config, 'admin')
  expect(ask(restarted)).toThrow(/2 requests a minute/)
  vi.advanceTimersByTime(1000)
  expect(ask(restarted)).not.toThrow()
  expect(ask(restarted)).toThrow(/2 requests a minute/)
})

test('the common cloud cap survives a crash and a removal, and starts anew at midnight', async () => {
  const { db, access, person } = await household()
  const [ann, bob] = [
    await person('Ann', { cloudTokensPerDay: 1000 }),
    await person('Bob', { cloudTokensPerDay: 1000 }),
  ]
  const reservation = access.meters.reserveCloud(ann.identity, 900)
  expect([ann, bob].map((each) => new Access(db, config, 'admin').cloudAllowance(each))).toEqual([100, 600])
  reservation.settle(700)
  access.people.remove(ann.user.id)
  expect(access.cloudAllowance(bob)).toBe(800)
  vi.advanceTimersByTime(3 * 60_000)
  expect(access.cloudAllowance(bob)).toBe(1000)
})

test('records are paged, summed and pruned, and the totals stay', async () => {
  const records = new Records((await household()).db, 2 * DAY)
  const add = (firstTokenMs) =>
    records.add({
      at: Date.now(),
      userId: 'u',
      kind: 'chat',
      model: 'm',
      route: 'local',
      fault: null,
      firstTokenMs,
      totalMs: firstTokenMs + 1000,
      completionTokens: 31,
      repairs: [],
    })
  for (let n = 1; n <= 250; n++) add(n * 4)
  const pages = [records.page()]
  while (pages.at(-1).next) pages.push(records.page(pages.at(-1).next))
  expect(pages.flatMap(({ data }) => data.map((each) => each.firstTokenMs))).toEqual(
    Array.from({ length: 250 }, (_, n) => 1000 - n * 4),
  )
  expect(statsOf(records, 24).whole).toMatchObject({
    local: 250,
    medianFirstTokenMs: 500,
    slowFirstTokenMs: 950,
    tokensPerSecond: 30,
  })
  vi.advanceTimersByTime(3 * DAY)
  add(1)
  expect([records.page().data.length, statsOf(records, 720).whole.local]).toEqual([1, 1])
  expect(records.allTime()['["requests","m","chat","local","ok"]']).toBe(251)
})
