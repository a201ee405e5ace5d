import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest'
import { GpuGate } from '../../daemon/gpu-gate.ts'
import { Operations } from '../../daemon/operations.ts'
import { openStream } from '../../gateway/api/http/stream.ts'
import { createGateway } from '../../gateway/app.ts'
import { openSqlite } from '../../gateway/runtime/node/sqlite.ts'
import { pack } from '../../shared/tunnel/json.ts'
import { fault } from './household.ts'
import { outcomeOf, refused, SERVED } from './requests.ts'
import { tunnel } from './tunnel.ts'

beforeEach(() => vi.useFakeTimers())
afterEach(() => vi.useRealTimers())

describe('an upload', () => {
  /** Begins a request for a new person, whose body the test hands over. */
  async function begin() {
    const gateway = await createGateway({
      file: {},
      adminKey: 'admin-key',
      storage: openSqlite(':memory:'),
      bounds: { bytesInFlight: 1e8, storedBytesAPerson: 1e8 },
      asset: async () => undefined,
    })
    const [reading, ended] = [Promise.withResolvers(), Promise.withResolvers()]
    const read = (take) => {
      reading.resolve(take)
      return ended.promise
    }
    const headers = { authorization: 'Bearer admin-key' }
    const request = new Request('http://localhost/admin/api/users', { method: 'POST', headers })
    const outcome = outcomeOf(gateway.fetch(request, { address: '127.0.0.1', read, onClose() {} }))
    const take = await reading.promise
    return { outcome, send: (text) => take(Buffer.from(text)), end: ended.resolve }
  }

  test('may take any time, while it is never silent for 30 s', async () => {
    const { outcome, send, end } = await begin()
    for (const piece of ['{', '"name":', '"Ann"', '}']) {
      await vi.advanceTimersByTimeAsync(29_999)
      send(piece)
    }
    end()
    expect(await outcome).toEqual(SERVED)
  })

  test.each([[[]], [['{']]])('that falls silent for 30 s after %j gets 408', async (pieces) => {
    const { outcome, send } = await begin()
    for (const piece of pieces) {
      await vi.advanceTimersByTimeAsync(10_000)
      send(piece)
    }
    await vi.advanceTimersByTimeAsync(30_000)
    expect(await outcome).toEqual(refused(408, 'stopped arriving'))
  })
})

describe('a caller of a stream', () => {
  /** The caller's buffer is full after every write, until they read. */
  function open() {
    let drained = Promise.withResolvers()
    const sink = { write: () => drained.promise, end() {}, destroy: vi.fn() }
    const connection = { stream: () => sink, onClose() {} }
    const stream = openStream({ env: { connection } }, { contentType: 'text/plain', keepAlive: () => '\n' })
    function read() {
      drained.resolve()
      drained = Promise.withResolvers()
    }
    return { stream, read, cutOff: sink.destroy }
  }

  test('is cut off after reading nothing for 60 s, counted from the last read', async () => {
    const { stream, read, cutOff } = open()
    const written = stream.write('first')
    await vi.advanceTimersByTimeAsync(59_000)
    read()
    await written
    stream.write('second')
    await vi.advanceTimersByTimeAsync(59_000)
    expect(cutOff).not.toHaveBeenCalled()
    await vi.advanceTimersByTimeAsync(2000)
    expect(cutOff).toHaveBeenCalled()
  })
})

test('an engine that makes no progress for 10 minutes is cancelled, and its caller gets 504', async () => {
  const engine = { list: () => [], chat: vi.fn(() => new Promise(() => {})) }
  const operations = new Operations(engine, {}, new GpuGate(() => 1))
  const channel = tunnel((...asked) => operations.run(...asked)).open({ type: 'chat', engine: 'e' })
  channel.send(pack({ model: 'm', params: {} }))
  channel.send(pack([{ role: 'user', content: 'hi' }]))
  await vi.advanceTimersByTimeAsync(599_000)
  const [, , , emit, signal] = engine.chat.mock.calls[0]
  emit([{ type: 'text', text: 'Still here.' }])
  await channel.read()
  const next = channel.read().catch((error) => error)
  await vi.advanceTimersByTimeAsync(599_000)
  expect(signal.aborted).toBe(false)
  // The daemon looks every 5 s.
  await vi.advanceTimersByTimeAsync(7000)
  expect([signal.aborted, await next]).toEqual([true, fault(504, 'nothing for ten minutes')])
})
