import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { Meter, newRecord } from '../../gateway/policies/meter/index.ts'
import { openSqlite } from '../../gateway/runtime/node/sqlite.ts'
import { Departures } from '../../gateway/state/departures.ts'
import { People } from '../../gateway/state/people.ts'
import { Records } from '../../gateway/state/records/index.ts'
import { statsOf } from '../../gateway/state/records/stats.ts'
import { openDatabase } from '../../gateway/state/store/database.ts'
import { Calendar } from '../../gateway/state/usage/calendar.ts'
import { UsageCounters } from '../../gateway/state/usage/counters.ts'
import { Spending } from '../../gateway/state/usage/spending.ts'

const DAY = 86_400_000
const FAR = { name: 'far', baseUrl: 'https://far.example' }

beforeEach(() => vi.useFakeTimers({ now: Date.parse('2027-03-01T23:58:00Z') }))
afterEach(() => vi.useRealTimers())

async function household() {
  const db = await openDatabase(openSqlite(':memory:'))
  const people = new People(db)
  async function person(name, fields) {
    const user = people.create({ name, ...fields })
    return { user, identity: user.id, credential: people.credential((await people.addKey(user.id, 'key')).id) }
  }
  function start(zone = 'UTC') {
    const calendar = new Calendar(() => zone)
    const counters = new UsageCounters(db, calendar)
    const departures = new Departures(db, counters, new Spending(db, calendar, () => []))
    return { departures, meter: new Meter(people, counters, new Records(db, () => DAY), departures) }
  }
  return { db, people, person, start }
}

test('the minute slides, and outlasts a restart', async () => {
  const { person, start } = await household()
  const plan = { caller: await person('Ann', { requestsPerMinute: 2 }), api: 'chat', kind: 'chat', name: 'm' }
  const ask = ({ meter }) => meter.run(plan, newRecord(plan), 1, new AbortController().signal, async () => 'done')
  const gateway = start()
  await ask(gateway)
  vi.advanceTimersByTime(40_000)
  await ask(gateway)
  vi.advanceTimersByTime(19_000)
  const restarted = start()
  await expect(ask(restarted)).rejects.toThrow(/2 requests a minute/)
  vi.advanceTimersByTime(1000)
  expect((await ask(restarted)).result).toBe('done')
  await expect(ask(restarted)).rejects.toThrow(/2 requests a minute/)
})

test("a provider's caps survive a crash and a removal, and start anew at the household's midnight", async () => {
  const { people, person, start } = await household()
  const [ann, bob] = [
    await person('Ann', { cloudTokensPerDay: 1000 }),
    await person('Bob', { cloudTokensPerDay: 1000 }),
  ]
  const logOf = (caller, gateway = start('America/Los_Angeles')) =>
    gateway.departures.of(caller, newRecord({ caller, api: 'chat', kind: 'chat', name: 'm' }))
  const departure = { at: Date.now(), provider: 'far', model: 'm', reason: 'pinned', tokens: 700, cost: 2 }
  const open = logOf(ann).store(FAR, departure, { tokens: 900, cost: 3 })
  expect(logOf(ann).standing(FAR)).toEqual({
    committed: { tokens: 900, cost: 3 },
    personLeft: 100,
    secondsToMidnight: 8 * 3600 + 120,
  })
  open.settle()
  people.remove(ann.user.id)
  const running = logOf(bob)
  for (const [ms, committed] of [
    [8 * 3_600_000, { tokens: 700, cost: 2 }],
    [120_000, { tokens: 0, cost: 2 }],
    [29 * DAY, { tokens: 0, cost: 2 }],
    [DAY, { tokens: 0, cost: 0 }],
  ]) {
    vi.advanceTimersByTime(ms)
    expect(running.standing(FAR).committed).toEqual(committed)
  }
  expect(running.standing({ name: 'other', baseUrl: 'https://other.example' }).committed).toEqual({
    tokens: 0,
    cost: 0,
  })
})

test('a day with a change of the clocks has its real length, and a move west starts no new day', async () => {
  vi.setSystemTime('2027-03-14T08:00:00Z')
  expect(new Calendar(() => 'America/Los_Angeles').secondsToMidnight).toBe(23 * 3600)
  let zone = 'Asia/Tokyo'
  const counters = new UsageCounters((await household()).db, new Calendar(() => zone))
  counters.of('ann').tokens = 5
  zone = 'Pacific/Honolulu'
  expect(counters.of('ann').tokens).toBe(5)
})

test('after a limit is lowered, Retry-After is long enough', async () => {
  const { people, person, start } = await household()
  const plan = { caller: await person('Ann'), api: 'chat', kind: 'chat', name: 'm' }
  const { meter } = start()
  const ask = () => meter.run(plan, newRecord(plan), 1, new AbortController().signal, async () => 'done')
  for (let n = 0; n < 5; n++) await ask().then(() => vi.advanceTimersByTime(10_000))
  people.update(plan.caller.user.id, { requestsPerMinute: 2 })
  const { retryAfter } = (await ask().catch((error) => error)).details
  vi.advanceTimersByTime(1000 * retryAfter)
  expect([retryAfter, (await ask()).result]).toEqual([40, 'done'])
})

test('departures are listed at once, paged, and kept as long as the request log', async () => {
  const { db, person, start } = await household()
  const caller = await person('Ann')
  const { departures } = start()
  const records = new Records(db, () => 2 * DAY)
  function depart(name) {
    const record = newRecord({ caller, api: 'chat', kind: 'chat', name })
    departures
      .of(caller, record)
      .store(FAR, { at: Date.now(), provider: 'far', model: 'm', reason: 'pinned', tokens: 1 }, { tokens: 1, cost: 0 })
    return record
  }
  for (let n = 0; n < 70; n++) depart(`old ${n}`)
  const first = departures.page()
  expect([first.data[0].model, first.data.length, departures.page(first.next).data.length]).toEqual(['old 69', 50, 20])
  expect(departures.page(undefined, 'somebody else').data).toEqual([])
  vi.advanceTimersByTime(3 * DAY)
  records.add(depart('new'))
  records.flush()
  expect(departures.page().data.map(({ model }) => model)).toEqual(['new'])
})

test('records are paged, summed and pruned, and the totals stay', async () => {
  const records = new Records((await household()).db, () => 2 * DAY)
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
