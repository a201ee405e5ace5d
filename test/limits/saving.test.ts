import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest'
import { LiveAnswer } from '../../gateway/api/web/live-answer.ts'
import { newRecord } from '../../gateway/policies/meter/index.ts'
import { Approvals } from '../../gateway/state/approvals.ts'
import { People } from '../../gateway/state/people.ts'
import { Records } from '../../gateway/state/records/index.ts'
import { statsOf } from '../../gateway/state/records/stats.ts'
import { UsageCounters } from '../../gateway/state/usage/counters.ts'
import { household, UTC } from './household.ts'

const DAY = 86_400_000

beforeEach(() => vi.useFakeTimers({ now: Date.parse('2027-03-01T12:00:00Z') }))
afterEach(() => vi.useRealTimers())

const recordOf = (caller, name = 'm') => ({ ...newRecord({ caller, api: 'chat', kind: 'chat', name }), route: 'local' })

// A second reader of the same store sees what a gateway would find after a crash.
test('rate counters and the request log are written after 5 s, however often they change', async () => {
  const { db, ann } = await household()
  const [counters, records] = [new UsageCounters(db, UTC), new Records(db, () => DAY)]
  const stored = () => [
    new UsageCounters(db, UTC).of(ann.identity).chat.recent.count(Date.now()),
    new Records(db, () => DAY).page().data.length,
  ]
  for (let second = 0; second < 5; second++) {
    expect(stored()).toEqual([0, 0])
    const counter = counters.of(ann.identity)
    counter.chat.recent.add(Date.now())
    counters.changed(counter)
    records.add(recordOf(ann))
    vi.advanceTimersByTime(1000)
  }
  expect(stored()).toEqual([5, 5])
})

test('people, keys and approvals are stored at once', async () => {
  const { db, ann } = await household()
  const asked = { assistant: 'clerk', server: 'files', tool: 'write', arguments: '{}' }
  const approval = new Approvals(db, () => DAY).ask(ann, asked)
  const found = new People(db)
  expect([found.find(ann.user.id), found.credential(ann.credential.id)]).toEqual([ann.user, ann.credential])
  expect(new Approvals(db, () => DAY).of(ann)).toEqual([approval])
})

test('the request log lists 2,000 entries in 5 s, and counts the rest', async () => {
  const { db, ann } = await household()
  const records = new Records(db, () => DAY)
  for (let n = 1; n <= 2001; n++) records.add(recordOf(ann, `m${n % 1000}`))
  vi.advanceTimersByTime(5000)
  records.add(recordOf(ann, 'later'))
  const pages = [records.page()]
  while (pages.at(-1).next) pages.push(records.page(pages.at(-1).next))
  const listed = pages.flatMap(({ data }) => data.map(({ model }) => model))
  expect([listed.length, listed.slice(0, 2)]).toEqual([2001, ['later', 'm0']])
  expect(statsOf(records, 24).whole.local).toBe(2002)
})

describe('an answer in the web app', () => {
  /** A model writes a letter each second, for `seconds`, and then nothing. Returns the texts that get saved. */
  function writing(seconds) {
    async function* batches() {
      for (let n = 0; n < seconds; n++) {
        await new Promise((resolve) => setTimeout(resolve, 1000))
        yield [{ type: 'text', text: 'x' }]
      }
      await new Promise(() => {})
    }
    const saved = []
    const empty = { role: 'assistant', model: 'm', text: '', reasoning: '', steps: [] }
    new LiveAnswer(empty, new AbortController(), { save: ({ text }) => saved.push(text), tell() {} }).write(batches())
    return saved
  }

  test('is saved every 10 s', async () => {
    const saved = writing(60)
    for (const [ms, saves] of [
      [9000, 0],
      [2000, 1],
      [8000, 1],
      [3000, 2],
    ]) {
      await vi.advanceTimersByTimeAsync(ms)
      expect(saved).toHaveLength(saves)
    }
  })

  test('is saved too when the model then falls silent', async () => {
    const saved = writing(3)
    await vi.advanceTimersByTimeAsync(15_000)
    expect(saved.at(-1)).toBe('xxx')
  })
})
