import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { Fault } from '../../shared/faults.ts'
import { pack } from '../../shared/tunnel/json.ts'
import { Mux } from '../../shared/tunnel/mux.ts'
import { Frame, toDaemon, toGateway, WINDOW_BYTES } from '../../shared/tunnel/protocol.ts'

const settle = () => new Promise(setImmediate)
const TOOL = { type: 'tool' }

/** Two ends whose packets travel only when the test delivers them. */
function connectedPair(onOpen = (_channel) => {}) {
  const inFlight = { toDaemon: [], toGateway: [] }
  const closed = []
  const controls = []
  const end = (packets, handlers) =>
    new Mux(
      { send: (packet) => packets.push(packet), close() {}, defer: queueMicrotask },
      { onControl: (message) => controls.push(message), onClose: (fault) => closed.push(fault.code), ...handlers },
    )
  const gateway = end(inFlight.toDaemon, { controls: toGateway })
  const daemon = end(inFlight.toGateway, { controls: toDaemon, onOpen })
  async function deliver() {
    for (await settle(); inFlight.toDaemon.length + inFlight.toGateway.length; await settle()) {
      if (inFlight.toDaemon.length) daemon.receive(inFlight.toDaemon.shift())
      if (inFlight.toGateway.length) gateway.receive(inFlight.toGateway.shift())
    }
  }
  return { gateway, daemon, inFlight, deliver, closed, controls }
}

function frame(type, stream, payload) {
  const head = Buffer.alloc(9)
  head.writeUInt8(type)
  head.writeUInt32BE(stream, 1)
  head.writeUInt32BE(payload.length, 5)
  return Buffer.concat([head, payload])
}

async function readAll(channel) {
  const messages = []
  for (let message = await channel.read(); message; message = await channel.read()) messages.push(Buffer.from(message))
  return messages
}

test('messages of any size come back whole, in order and on their own stream', async () => {
  const size = fc.oneof(fc.integer({ min: 1, max: 300 }), fc.integer({ min: WINDOW_BYTES - 2, max: 3 * WINDOW_BYTES }))
  const streams = fc.array(fc.array(size, { minLength: 1, maxLength: 5 }), { minLength: 1, maxLength: 6 })
  const property = fc.asyncProperty(streams, async (allSizes) => {
    const { gateway, daemon, deliver, closed } = connectedPair(async (channel) => {
      const [count] = await channel.read()
      for (let i = 0; i < count; i++) await channel.send(await channel.read())
      channel.end()
    })
    const sent = allSizes.map((sizes, s) => sizes.map((bytes, m) => Buffer.alloc(bytes, `${s}.${m} and a tail;`)))
    const echoes = sent.map((messages) => {
      const channel = gateway.open(TOOL)
      for (const message of [Uint8Array.of(messages.length), ...messages]) channel.send(message)
      return readAll(channel)
    })
    await deliver()
    for (const [s, echo] of (await Promise.all(echoes)).entries())
      expect(echo.map((message, m) => message.equals(sent[s][m]))).toEqual(sent[s].map(() => true))
    expect([closed, gateway.streams, daemon.streams]).toEqual([[], 0, 0])
  })
  await fc.assert(property, { seed: 2, numRuns: 40 })
})

test('a stream that is not read stops at its window, and the others go on', async () => {
  const sentBytes = []
  const { gateway, deliver } = connectedPair(async (channel) => {
    const index = sentBytes.push(0) - 1
    for (; sentBytes[index] < 4 * WINDOW_BYTES; sentBytes[index] += 1024) await channel.send(new Uint8Array(1024))
    channel.end()
  })
  gateway.open(TOOL)
  const eager = readAll(gateway.open(TOOL))
  await deliver()
  expect(sentBytes).toEqual([WINDOW_BYTES, 4 * WINDOW_BYTES])
  expect(await eager).toHaveLength((4 * WINDOW_BYTES) / 1024)
})

test('a large upload puts no more than one window ahead of the next request', async () => {
  const { gateway, inFlight } = connectedPair()
  gateway.open(TOOL).send(new Uint8Array(20_000_000))
  gateway.open(TOOL).send(pack('hello'))
  await settle()
  const wire = Buffer.concat(inFlight.toDaemon)
  expect(wire.includes('hello')).toBe(true)
  expect(wire.length).toBeLessThan(WINDOW_BYTES + 200)
})

test('a cancel reaches the other end, and a closed socket fails every stream', async () => {
  const faults = []
  const { gateway, deliver } = connectedPair((channel) => {
    channel.onFault = (fault) => faults.push(fault.code)
  })
  const [cancelled, lost] = [gateway.open(TOOL), gateway.open(TOOL)]
  cancelled.fail(new Fault('cancelled'))
  await deliver()
  expect(faults).toEqual(['cancelled'])
  gateway.close(new Fault('protocol_error'))
  await expect(lost.read()).rejects.toMatchObject({ code: 'host_offline' })
})

test('frames and control messages of a later version are skipped', () => {
  const { daemon, closed, controls } = connectedPair()
  const control = (message) => frame(Frame.control, 0, pack(message))
  daemon.receive(Buffer.concat([frame(99, 1, pack('new')), control({ type: 'new' }), control({ type: 'ping' })]))
  expect([closed, controls]).toEqual([[], [{ type: 'ping' }]])
})

test('a sender that ignores its credit is cut off', () => {
  const { daemon, closed } = connectedPair()
  daemon.receive(
    Buffer.concat([frame(Frame.open, 1, pack(TOOL)), frame(Frame.last, 1, Buffer.alloc(WINDOW_BYTES + 1))]),
  )
  expect(closed).toEqual(['protocol_error'])
})

test('no packet makes either end throw, and a bad one closes it once as a protocol error', () => {
  const payload = fc.oneof(fc.uint8Array({ maxLength: 30 }), fc.jsonValue().map(pack))
  const frames = fc.array(fc.tuple(fc.nat(8), fc.nat(2), payload), { maxLength: 8 })
  const packet = fc.tuple(frames, fc.nat(12)).map(([all, cut]) => {
    const bytes = Buffer.concat(all.map((fields) => frame(...fields)))
    return cut > 3 ? bytes : bytes.subarray(0, Math.max(0, bytes.length - cut))
  })
  const property = fc.property(fc.constantFrom('gateway', 'daemon'), fc.array(packet), (side, packets) => {
    const pair = connectedPair()
    for (const each of packets) pair[side].receive(each)
    expect([[], ['protocol_error']]).toContainEqual(pair.closed)
  })
  fc.assert(property, { seed: 3, numRuns: 1000 })
})
