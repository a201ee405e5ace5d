// The real queue, failover, tunnel and daemon scheduling, on a fake clock, with only the engines scripted.
import * as fc from 'fast-check'
import { afterEach, expect, test, vi } from 'vitest'
import { GpuGate } from '../../daemon/gpu-gate.ts'
import { Operations } from '../../daemon/operations.ts'
import { failover } from '../../gateway/policies/failover/index.ts'
import { embedAtHome } from '../../gateway/policies/queue/embedding.ts'
import { Queues } from '../../gateway/policies/queue/index.ts'
import { ToolPause } from '../../gateway/policies/queue/tool-pause.ts'
import { engine } from '../../gateway/upstreams/home/engine.ts'
import { Host } from '../../gateway/upstreams/home/host.ts'
import { placed } from '../../gateway/upstreams/home/placed.ts'
import { onAbort } from '../../shared/abort.ts'
import { collect } from '../../shared/events.ts'
import { Fault } from '../../shared/faults.ts'
import { PLAIN_MODEL } from '../../shared/inventory.ts'
import { Mux } from '../../shared/tunnel/mux.ts'
import { toDaemon } from '../../shared/tunnel/protocol.ts'

afterEach(() => vi.useRealTimers())

const ARRIVALS = 3000
const BUDGET = { firstToken: 2000, stall: 3000, turn: 10_000 }
const FINISH = { type: 'finish', reason: 'stop', usage: { prompt: 1, completion: 1 } }

const sleep = (ms, signal) =>
  new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, ms)
    if (signal) onAbort(signal, () => [clearTimeout(timer), reject(signal.reason)])
  })

const wordsOf = (tag) => [1, 2, 3].map((n) => `${tag}/${n} `)

function simulatedHost(id, slots, random) {
  const gpu = { running: 0, most: 0 }
  const onGpu = async (work) => {
    gpu.most = Math.max(gpu.most, ++gpu.running)
    return work().finally(() => gpu.running--)
  }
  const models = ['chat', 'embed'].map((name) => ({ ...PLAIN_MODEL, name, loaded: true }))
  const engines = {
    list: () => [{ id: 'e', kind: 'test', online: true, slots, models }],
    chat: (_engine, _settings, prompt, emit, signal) =>
      onGpu(async () => {
        for (const text of wordsOf(JSON.parse(Buffer.from(prompt).toString()).messages[0].content)) {
          await sleep(random(100) ? random(60) : 5000, signal)
          if (!random(60)) throw new Fault('engine_error')
          await emit([{ type: 'text', text }])
        }
        await emit([FINISH])
      }),
    embed: (_engine, { inputs }, signal) =>
      onGpu(async () => {
        await sleep(3 * inputs.length, signal)
        return { vectors: inputs.map((text) => Float32Array.of(Number(text))), tokens: inputs.length }
      }),
  }
  const operations = new Operations(engines, {}, new GpuGate(() => slots))
  const host = new Host({ id, inventory: null, learnt: null }, () => {})
  const machine = { host, gpu, slots, operations, asleep: false, dial }

  function dial() {
    machine.asleep = false
    const wire = (deliver, close) => ({
      send: (packet) => setTimeout(() => machine.asleep || deliver(packet), 10),
      close: () => setTimeout(close, 10),
      defer: queueMicrotask,
      heartbeatAt: Date.now,
    })
    const link = host.connect(
      wire(
        (packet) => mux.receive(packet),
        () => mux.close(new Fault('host_offline')),
      ),
    )
    const mux = new Mux(
      wire(
        (packet) => link.receive(packet),
        () => link.close(),
      ),
      {
        controls: toDaemon,
        onOpen: (channel, request) => operations.run(channel, request),
        onClose() {},
        onControl({ type, open }) {
          if (type === 'ping') mux.control({ type: 'pong' })
          if (type === 'gate') operations.gate.setOpen(open)
          if (type === 'pass') operations.gate.allowOne()
        },
      },
    )
    mux.control({ type: 'inventory', inventory: { engines: engines.list(), toolServers: [] } })
  }

  dial()
  return machine
}

test.each([1, 2, 3])('every request ends exactly once and no slot leaks (seed %i)', async (seed) => {
  vi.useFakeTimers()
  const numbers = await Array.fromAsync(await fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 50_021 }))
  let drawn = 0
  const random = (below) => numbers[drawn++ % numbers.length] % below
  const machines = [simulatedHost('one', 1, random), simulatedHost('two', 2, random)]
  const placesOf = (name) => () => machines.flatMap(({ host }) => host.models.get(`e ${name}`) ?? [])
  const queues = new Queues()
  const planFor = (identity, homeModel) => ({ caller: { identity }, homeModel, places: placesOf(homeModel) })
  let cloudCalls = 0

  async function* cloud(chat, signal) {
    cloudCalls++
    try {
      await sleep(random(500), signal)
      if (!random(5)) throw new Fault('cloud_error')
      yield [{ type: 'text', text: wordsOf(chat.messages[0].content).join('') }, FINISH]
    } finally {
      cloudCalls--
    }
  }

  async function chat(tag, person, signal) {
    const kind = random(6) ? 'chat' : 'background'
    const options = { kind, conversation: tag, budget: BUDGET, interactive: !random(2), stream: !random(2) }
    const plan = { ...planFor(person, 'chat'), ...options }
    const home = placed(plan, {}, queues, (place) =>
      queues.queued(plan, {}, place, new ToolPause(), engine(plan, place)),
    )
    const provider = () => ({ route: 'cloud', forecast: () => ({ silentMs: 0 }), backend: () => cloud })
    const backend = failover(plan, [home, ...Array.from({ length: random(3) }, provider)])
    const reply = await collect(
      backend({ model: 'chat', messages: [{ role: 'user', content: tag }], params: {} }, signal),
    )
    return reply.text === wordsOf(tag).join('')
  }

  async function embed(n, person, signal) {
    const values = Array.from({ length: 1 + random(40) }, (_, i) => n * 100 + i)
    const { vectors } = await embedAtHome(planFor(person, 'embed'), {}, queues, { inputs: values.map(String) }, signal)
    return values.every((value, i) => vectors[i][0] === value)
  }

  const endings = Array.from({ length: ARRIVALS }, () => [])
  for (const [n, ending] of endings.entries()) {
    await vi.advanceTimersByTimeAsync(random(300))
    const leave = new AbortController()
    if (!random(8)) setTimeout(() => leave.abort(new Fault('cancelled')), random(400))
    const request = random(4)
      ? chat(`chat-${n}`, `p${random(5)}`, leave.signal)
      : embed(n, `p${random(5)}`, leave.signal)
    request.then(
      (right) => ending.push(right ? 'right' : 'wrong'),
      (error) => ending.push(error.code ?? error),
    )
    if (random(80)) continue
    const lost = machines[random(2)]
    if (random(2)) lost.host.disconnect()
    else lost.asleep = true
    setTimeout(lost.dial, random(25_000))
  }
  await vi.advanceTimersByTimeAsync(120_000)

  expect(endings.filter((ending) => ending.length !== 1)).toEqual([])
  const tally = Object.groupBy(endings.flat(), (ending) => ending)
  const expected = ['right', 'cancelled', 'host_offline', 'engine_error', 'stalled']
  expect(Object.keys(tally).sort()).toEqual(expected.sort())
  expect(tally.right.length).toBeGreaterThan(ARRIVALS / 2)
  expect(cloudCalls).toBe(0)
  for (const { host, gpu, slots, operations } of machines) {
    expect([queues.load(host), queues.of(host).slicer.jobs.length, operations.underway, gpu.running]).toEqual([
      0, 0, 0, 0,
    ])
    expect(gpu.most).toBe(slots)
  }
})
