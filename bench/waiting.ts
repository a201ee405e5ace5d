import { setTimeout as sleep } from 'node:timers/promises'
import { startRealOllama } from '../test/real/engines.ts'
import { Client, streamed } from '../test/support/client.ts'
import { EMBEDDER, MODEL, startEngine } from '../test/support/engine.ts'
import { startHome } from '../test/support/home.ts'
import { median, rounded, timed } from './measure.ts'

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

const PASSAGES = Array.from(
  { length: 64 },
  (_, n) => `Passage ${n}. ${'The boiler was serviced in March and needs a new valve. '.repeat(6)}`,
)
/** Four indexers keep 64 passages each under way. */
const indexers = (work) => Promise.all([1, 2, 3, 4].map(work))
const embedding = (client: Client, model: string) => () => client.openai.embeddings.create({ model, input: PASSAGES })

/** The clients take turns, since a machine's speed drifts. The first turn is a warm-up. */
async function embeddingsASecond(clients: Client[], embedder: string): Promise<number[]> {
  const times = clients.map(() => [])
  for (let run = 0; run <= 5; run++)
    for (const [n, client] of clients.entries())
      times[n].push(await timed(1, () => indexers(embedding(client, embedder))))
  return times.map((each) => rounded((4 * PASSAGES.length * 1000) / median(each.slice(1))))
}

async function underFlood(client: Client, chatModel: string, embedder: string) {
  const embed = embedding(client, embedder)
  const quiet = []
  await embed()
  for (let n = 0; n < 5; n++) quiet.push(await firstTokenMs(client, chatModel))

  let flooding = true
  const flood = indexers(async () => {
    while (flooding) await embed()
  })
  const waits = []
  for (let n = 0; n < CHATS; n++) {
    // Some come after a quiet spell, in which slices may have grown.
    await sleep((n % 5 ? 300 : 6000) + 37 * n)
    waits.push((await firstTokenMs(client, chatModel)) - median(quiet))
  }
  flooding = false
  await flood
  return {
    'median wait ms': rounded(median(waits)),
    'worst wait ms': rounded(Math.max(...waits)),
  }
}

async function floodRows(clients: Record<string, Client>, chatModel: string, embedder: string) {
  const speeds = await embeddingsASecond(Object.values(clients), embedder)
  const rows = {}
  for (const [name, client] of Object.entries(clients))
    rows[name] = { ...(await underFlood(client, chatModel, embedder)), 'embeddings a second': speeds.shift() }
  return rows
}

export async function flood() {
  const engine = await startEngine({ oneGpu: true, record: false })
  engine.on('Passage', (_, { body }) => sleep(5 * body.input.length))
  const [near, far] = [await startHome({ engine, slots: 1 }), await startHome({ engine, slots: 1, proxy: true })]
  far.host.proxy.delayMs = 25
  const clients = {
    direct: new Client(engine.url, 'none'),
    hearthgate: near.user,
    'hearthgate, tunnel +50 ms': far.user,
  }
  const rows = await floodRows(clients, MODEL, EMBEDDER)
  await Promise.all([near.stop(), far.stop(), engine.stop()])
  return rows
}

export async function realFlood() {
  const { url, chat, embedder, stop } = await startRealOllama()
  // With another context, Ollama would load the models again at each turn.
  const home = await startHome({ daemon: { engines: [{ url }], context: 4096 } })
  const clients = { 'Ollama direct': new Client(url, 'none'), 'Ollama through hearthgate': home.user }
  const rows = await floodRows(clients, chat.name, embedder.name)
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
