import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { RequestMemory } from '../../gateway/api/http/request-memory.ts'
import { HostQueue } from '../../gateway/policies/queue/host-queue.ts'
import { UsageCounters } from '../../gateway/state/usage/counters.ts'
import { fault, household, UTC } from './household.ts'
import { MB } from './requests.ts'

beforeEach(() => vi.useFakeTimers({ now: Date.parse('2027-03-01T12:00:00Z') }))
afterEach(() => vi.useRealTimers())

describe('memory for requests', () => {
  test('ends at its size even for those who hold little', () => {
    const memory = new RequestMemory(40 * MB)
    const holds = Array.from({ length: 40 }, (_, n) => memory.hold(`light ${n}`))
    for (const hold of holds) hold.growTo(MB)
    expect(() => memory.hold('late').growTo(1)).toThrow(fault(503, 'holding too much data'))
    holds[0].release()
    expect(() => memory.hold('late').growTo(MB)).not.toThrow()
  })

  test('is held by the largest measure of a request, up to 32 MB', () => {
    const memory = new RequestMemory(256 * MB)
    const hold = memory.hold('ann')
    for (const bytes of [20 * MB, 128 * MB, 10 * MB]) hold.growTo(bytes)
    for (let n = 0; n < 3; n++) memory.hold('ann').growTo(32 * MB)
    expect(() => memory.hold('ann').growTo(1)).toThrow(fault(429, 'Your requests'))
  })
})

test('with 900 waiting, others may have 8 each, and the other class has its own places', () => {
  const queue = new HostQueue(() => {})
  queue.setEngines([{ id: 'e', slots: 1 }])
  const enter = (person, kind = 'chat') => queue.enter({ person, kind, model: 'm', engine: 'e' })
  const full = fault(429, 'already waiting')
  // The first one runs.
  const [, ...waiting] = Array.from({ length: 901 }, () => enter('ann'))
  for (let n = 0; n < 8; n++) enter('bob')
  for (const person of ['ann', 'bob', 'bob/guest']) expect(() => enter(person)).toThrow(full)
  expect(enter('ann', 'background').state).toBe('waiting')
  for (const ticket of waiting.slice(0, 9)) queue.leave(ticket)
  expect(enter('ann').state).toBe('waiting')
})

describe('end users in a day', () => {
  const TOO_MANY = fault(429, 'Too many end users')

  async function naming() {
    const counters = new UsageCounters((await household()).db, UTC)
    let named = 0
    function name(person, count = 1) {
      for (let n = 0; n < count; n++) counters.of(`${person}/${named++}`)
    }
    return { counters, name }
  }

  test('are 10,000 for one person, whose known ones go on, and who starts anew at midnight', async () => {
    const { counters, name } = await naming()
    name('ann', 10_000)
    expect(() => name('ann')).toThrow(TOO_MANY)
    for (const identity of ['ann', 'ann/0', 'bob/new']) expect(counters.of(identity).identity).toBe(identity)
    vi.setSystemTime('2027-03-02T00:00:00Z')
    name('ann', 10_000)
    expect(() => name('ann')).toThrow(TOO_MANY)
  })

  test('are 50,000 in all, and the last 5,000 are for people with up to 1,000', async () => {
    const { counters, name } = await naming()
    for (let n = 0; n < 5; n++) name(`heavy ${n}`, 9000)
    expect(() => name('heavy 0')).toThrow(TOO_MANY)
    for (let n = 0; n < 5; n++) {
      name(`light ${n}`, 1000)
      expect(() => name(`light ${n}`)).toThrow(TOO_MANY)
    }
    expect(() => name('late')).toThrow(TOO_MANY)
    expect(counters.of('late').identity).toBe('late')
  })
})

test('an upload that has taken over 10 s gives way to somebody who holds less', () => {
  vi.useFakeTimers()
  onTestFinished(() => vi.useRealTimers())
  const memory = new RequestMemory(40 * MB)
  const slow = Object.assign(memory.hold('slow'), { onEvicted: vi.fn() })
  slow.growTo(32 * MB)
  const photo = memory.hold('other')
  expect(() => photo.growTo(5 * MB)).toThrow('holding too much')
  vi.advanceTimersByTime(10_000)
  photo.growTo(5 * MB)
  expect(slow.onEvicted).toHaveBeenCalledWith(expect.objectContaining({ status: 503 }))
})
