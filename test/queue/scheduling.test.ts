import { once } from 'node:events'
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest'
import { GpuGate } from '../../daemon/gpu-gate.ts'
import { EmbedJob } from '../../gateway/policies/queue/embed-job.ts'
import { HostQueue } from '../../gateway/policies/queue/host-queue.ts'
import { Slicer } from '../../gateway/policies/queue/slicer.ts'
import { Fault } from '../../shared/faults.ts'
import { SliceSize } from '../../shared/slice-size.ts'

beforeEach(() => vi.useFakeTimers())
afterEach(() => vi.useRealTimers())

const never = new AbortController().signal
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms))

function queueWith(engines = [{ id: 'e', slots: 1 }], onBusy = (_busy) => {}) {
  const queue = new HostQueue(onBusy)
  queue.setEngines(engines)
  const enter = (person, more) => queue.enter({ person, kind: 'chat', model: 'm', engine: 'e', ...more })
  const runAll = (label = (ticket) => ticket.person) => {
    const order = []
    for (const ticket of queue.running) {
      order.push(label(ticket))
      queue.leave(ticket)
    }
    return order.join(' ')
  }
  return { queue, enter, runAll }
}

describe('chat and background jobs', () => {
  test('people take turns, and each is told a true place', () => {
    const { queue, enter, runAll } = queueWith()
    const tickets = [...'aaaabbc'].map((person) => enter(person))
    expect(tickets.slice(1).map((ticket) => queue.ahead(ticket))).toEqual([2, 4, 5, 0, 3, 1])
    expect(runAll()).toBe('a b c a b a a')
  })

  test('background work waits for chat, but not for ever', () => {
    const { queue, enter } = queueWith()
    const [first, title, second, third] = [enter('a'), enter('b', { kind: 'background' }), enter('a'), enter('a')]
    queue.leave(first)
    expect([title.state, second.state]).toEqual(['waiting', 'running'])
    vi.advanceTimersByTime(8000)
    queue.leave(second)
    expect([title.state, third.state]).toEqual(['running', 'waiting'])
  })

  test('a pause between tool rounds holds back all but chat', () => {
    const busy = []
    const { queue, enter } = queueWith(undefined, (state) => busy.push(state))
    const resume = queue.pause()
    const title = enter('a', { kind: 'background' })
    queue.leave(enter('a'))
    expect([title.state, busy.slice(1).includes(false)]).toEqual(['waiting', false])
    resume()
    expect(title.state).toBe('running')
  })

  test('engines share the GPU, and each keeps to its own slots', () => {
    const { enter } = queueWith([
      { id: 'e', slots: 1 },
      { id: 'wide', slots: 2 },
    ])
    const states = ['e', 'e', 'wide', 'wide'].map((engine) => enter('a', { engine }).state)
    expect(states).toEqual(['running', 'waiting', 'running', 'waiting'])
  })

  test('the loaded model goes first, but only a few times', () => {
    const { enter, runAll } = queueWith()
    for (let i = 0; i < 6; i++) enter('a', { model: 'x' })
    enter('b', { model: 'y' })
    expect(runAll((ticket) => ticket.model)).toBe('x x x x y x x')
  })

  test('one person cannot take the last 100 of 1,000 places, and past those it refuses with a time to wait', () => {
    const { enter } = queueWith()
    for (let i = 0; i <= 900; i++) enter('a')
    expect(() => enter('a/end-user')).toThrow('already waiting')
    for (let i = 0; i < 100; i++) enter(`light ${i % 20}`)
    expect(() => enter('b')).toThrow(expect.objectContaining({ status: 429, details: { retryAfter: 5 } }))
  })
})

describe('embeddings', () => {
  /** A slicer and a daemon's gate, with `tripMs` each way between them, before an engine that takes 10 ms an input. */
  function embedder(tripMs = 0, canStop = false) {
    const gate = new GpuGate(() => 1)
    const slices = []
    const slicer = new Slicer({
      canStop: () => canStop,
      control: (message) =>
        setTimeout(() => (message.type === 'gate' ? gate.setOpen(message.open) : gate.allowOne()), tripMs),
      async embed({ inputs }, signal) {
        await sleep(tripMs)
        await gate.run('slice', 'e', signal, () => {
          slices.push(inputs)
          return Promise.race([sleep(10 * inputs.length), once(signal, 'abort')])
        })
        await sleep(tripMs)
        if (inputs.includes('bad')) throw new Fault('bad_request')
        return {
          vectors: inputs.map((text) => Float32Array.of(text.length)),
          tokens: inputs.length,
          ms: 10 * inputs.length,
        }
      },
    })
    const embed = (inputs, person = 'a', signal = never) => {
      const job = new EmbedJob(person, { model: 'm', inputs })
      const outcome = { job }
      slicer.run(job, signal).then(
        () => Object.assign(outcome, { doneAt: performance.now() }),
        ({ code }) => Object.assign(outcome, { code }),
      )
      return outcome
    }
    return { slicer, slices, embed }
  }
  const texts = (count) => Array.from({ length: count }, (_, i) => `passage ${i}`)

  test('slices stay short and keep the engine busy across a slow link', async () => {
    const { embed, slices } = embedder(25)
    const began = performance.now()
    const outcome = embed(texts(500))
    await vi.runAllTimersAsync()
    expect(outcome.job.vectors.map(([length]) => length)).toEqual(texts(500).map(({ length }) => length))
    expect(Math.max(...slices.map(({ length }) => length))).toBeLessThanOrEqual(10)
    expect(5000 / (outcome.doneAt - began)).toBeGreaterThan(0.95)
  })

  test.each(['a chat', 'another person'])(
    'long slices on an idle engine are stopped for %s, and redone',
    async (who) => {
      const { slicer, embed, slices } = embedder(0, true)
      const outcome = embed(texts(2000))
      await vi.advanceTimersByTimeAsync(3000)
      expect(slices.at(-1).length).toBeGreaterThan(40)
      const before = slices.length
      const other = who === 'a chat' ? void slicer.setBusy(true) : embed(['query'], 'b')
      await vi.advanceTimersByTimeAsync(150)
      if (other) expect(other.doneAt).toBeDefined()
      slicer.setBusy(false)
      await vi.advanceTimersByTimeAsync(2000)
      expect(Math.max(...slices.slice(before).map(({ length }) => length))).toBeLessThanOrEqual(10)
      await vi.runAllTimersAsync()
      expect(outcome.job.vectors.map(([length]) => length)).toEqual(texts(2000).map(({ length }) => length))
    },
  )

  test('slices stay short for as long as two people embed', async () => {
    const { embed, slices } = embedder(0, true)
    for (const person of ['a', 'b']) embed(texts(2000), person)
    await vi.advanceTimersByTimeAsync(20_000)
    expect(Math.max(...slices.map(({ length }) => length))).toBeLessThanOrEqual(10)
  })

  test('where even the smallest slice is slow, slices grow until half their time is work', () => {
    const size = new SliceSize(48, 48)
    for (let n = 0; n < 12; n++) size.record(size.weight, 550 + 2 * size.weight)
    expect(size.weight).toBeCloseTo(275, -1)
  })

  test('tiny requests are merged, and a bad input fails only its own', async () => {
    const { embed, slices } = embedder()
    const outcomes = texts(60).map((text, i) => embed([i === 40 ? 'bad' : text]))
    await vi.runAllTimersAsync()
    expect(slices.find((inputs) => inputs.includes('bad')).length).toBeGreaterThan(1)
    expect(outcomes.flatMap(({ code, doneAt }, i) => (doneAt ? [] : [[i, code]]))).toEqual([[40, 'bad_request']])
  })

  test("one person's large index does not hold up another's query", async () => {
    const { embed } = embedder()
    embed(texts(2000))
    await vi.advanceTimersByTimeAsync(1000)
    const query = embed(['query'], 'b')
    await vi.advanceTimersByTimeAsync(400)
    expect(query.doneAt).toBeDefined()
  })

  test('under constant chat only an aged slice runs, and the work still ends', async () => {
    const { slicer, embed, slices } = embedder()
    slicer.setBusy(true)
    const outcome = embed(texts(12))
    await vi.advanceTimersByTimeAsync(2900)
    expect(slices).toHaveLength(0)
    await vi.advanceTimersByTimeAsync(200)
    expect(slices).toHaveLength(1)
    await vi.advanceTimersByTimeAsync(20_000)
    expect(outcome.doneAt).toBeDefined()
  })

  test('an abandoned request takes its held slices with it', async () => {
    const { slicer, embed, slices } = embedder()
    const leave = new AbortController()
    slicer.setBusy(true)
    const outcome = embed(texts(50), 'a', leave.signal)
    await vi.advanceTimersByTimeAsync(100)
    leave.abort()
    slicer.setBusy(false)
    await vi.runAllTimersAsync()
    expect([outcome.code, slices]).toEqual(['cancelled', []])
  })

  test.each([
    { overhead: 1, rate: 0.2, ms: [70, 90] },
    { overhead: 25, rate: 0.01, ms: [70, 90] },
    { overhead: 150, rate: 0.05, ms: [240, 330] },
  ])('slices settle at a useful size when a request costs $overhead ms by itself', ({ overhead, rate, ms }) => {
    const size = new SliceSize()
    const cost = () => overhead + rate * size.weight
    for (let i = 0; i < 60; i++) size.record(size.weight, cost())
    expect(cost()).toBeGreaterThan(ms[0])
    expect(cost()).toBeLessThan(ms[1])
  })
})
