import { setTimeout as sleep } from 'node:timers/promises'
import { startRealOllama } from '../test/real/engines.ts'
import { Client, streamed } from '../test/support/client.ts'
import { EMBEDDER, MODEL, startEngine } from '../test/support/engine.ts'
import { startHome } from '../test/support/home.ts'
import { median, rounded } from './measure.ts'

const CHATS = 15

export async function firstTokenMs(client: Client, model: string, fields = {}): Promise<number> {
  const began = performance.now()
  let first: number
  const { error } = await streamed(client, 'Say hello.', { model, max_tokens: 3, ...fields }, {}, () => {
    first ??= performance.now() - began
  })
  if (error) throw error
  return first
}

/** Four indexers keep 64 passages each under way. */
async function underFlood(client: Client, chatModel: string, embedder: string, chats = CHATS) {
  const input = Array.from(
    { length: 64 },
    (_, n) => `Passage ${n}. ${'The boiler was serviced in March and needs a new valve. '.repeat(6)}`,
  )
  const embed = () => client.openai.embeddings.create({ model: embedder, input })
  const indexers = (work) => Promise.all([1, 2, 3, 4].map(work))
  const quiet = []
  await embed()
  for (let n = 0; n < 5; n++) quiet.push(await firstTokenMs(client, chatModel))
  const began = performance.now()
  await indexers(() => embed().then(embed))
  const speed = (8 * input.length * 1000) / (performance.now() - began)

  let flooding = true
  const flood = indexers(async () => {
    while (flooding) await embed()
  })
  const waits = []
  for (let n = 0; n < chats; n++) {
    await sleep(300 + 37 * n)
    waits.push((await firstTokenMs(client, chatModel)) - median(quiet))
  }
  flooding = false
  await flood
  return {
    'median wait ms': rounded(median(waits)),
    'worst wait ms': rounded(Math.max(...waits)),
    'embeddings a second': rounded(speed),
  }
}

export async function flood() {
  const engine = await startEngine({ oneGpu: true, record: false })
  engine.on('Passage', (_, { body }) => sleep(5 * body.input.length))
  const rows = { direct: await underFlood(new Client(engine.url, 'none'), MODEL, EMBEDDER, 5) }
  for (const roundTripMs of [0, 50]) {
    const home = await startHome({ engine, slots: 1, proxy: true })
    home.host.proxy.delayMs = roundTripMs / 2
    rows[`hearthgate, tunnel +${roundTripMs} ms`] = await underFlood(home.user, MODEL, EMBEDDER)
    await home.stop()
  }
  await engine.stop()
  return rows
}

export async function realFlood() {
  const { url, chat, embedder, stop } = await startRealOllama()
  const rows = { 'Ollama direct': await underFlood(new Client(url, 'none'), chat.name, embedder.name) }
  const home = await startHome({ daemon: { engines: [{ url }], context: 4096 } })
  rows['Ollama through hearthgate'] = await underFlood(home.user, chat.name, embedder.name)
  await Promise.all([home.stop(), stop()])
  return rows
}

export async function failover() {
  const home = await startHome({ cloud: true, config: { budget: { firstToken: '1s' } } })
  const late = []
  for (let n = 0; n < 7; n++) {
    home.engine.on('hello', (answer) => answer.delta({ role: 'assistant' }).hang())
    late.push((await firstTokenMs(home.user, MODEL)) - 1000)
  }
  await home.stop()
  return {
    'a hung engine': { 'median ms past the budget': rounded(median(late)), 'worst ms': rounded(Math.max(...late)) },
  }
}
