import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { Health } from '../../gateway/upstreams/home/health.ts'

beforeEach(() => vi.useFakeTimers())
afterEach(() => vi.useRealTimers())

test('doubts alone never make a model failing', () => {
  const health = new Health()
  for (let n = 0; n < 100; n++) health.doubt()
  expect([health.needsProbe, health.failing]).toEqual([true, false])
})

test('a model is failing while a probe is overdue, and no longer once it produces for anybody', () => {
  const health = Object.assign(new Health(), { probeSince: Date.now() })
  const failingAfter = (ms) => vi.advanceTimersByTime(ms) && health.failing
  expect([failingAfter(19_000), failingAfter(2000)]).toEqual([false, true])
  health.producedAt = Date.now()
  expect([failingAfter(0), failingAfter(21_000)]).toEqual([false, true])
  health.probeSince = undefined
  health.answered()
  expect(health.failing).toBe(false)
})
