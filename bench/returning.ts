// The wait of somebody who comes back to a conversation, and what preparing for them costs the others.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { toolCall } from '../shared/chat.ts'
import { startLlamaRouter, startRealOllama } from '../test/real/engines.ts'
import { Client } from '../test/support/client.ts'
import { MODEL } from '../test/support/engine.ts'
import { startHome } from '../test/support/home.ts'
import { longChat, PREPARE, PromptCache } from '../test/support/prompt-cache.ts'
import { toolFolder, toolServersUp } from '../test/support/tool-servers.ts'
import { waitFor } from '../test/support/wait.ts'
import { TOOLS } from './loads.ts'
import { median, rounded, timed } from './measure.ts'
import { firstTokenMs } from './waiting.ts'

const RUNS = 3
const QUESTION = { role: 'user', content: 'What does the boiler need?' }
/** By then the gateway has heard that a model is gone. */
const NEWS_MS = 3000
/** A host reads an assistant's prompt after so long without work. */
const QUIET_MS = 5000

const unseen = () => crypto.randomUUID().slice(0, 8)
/** Real tokenizers find about 2,000 tokens in it. */
const conversation = () => longChat(unseen(), 2400)

async function medianOf(runs: number, work: (run: number) => Promise<number>): Promise<number> {
  const values = []
  for (let run = 0; run < runs; run++) values.push(await work(run))
  return median(values)
}

const prepare = (client: Client, model: string, history) =>
  client.chat('', { model, messages: [...history, { role: 'user', content: '.' }] }, PREPARE)

async function afterTyping(client: Client, model: string, typingMs: number): Promise<number> {
  const history = conversation()
  if (typingMs) await prepare(client, model, history)
  await sleep(typingMs)
  return firstTokenMs(client, model, { messages: [...history, QUESTION] })
}

/** What a short chat waits beyond its usual time, while another person's work is under way. */
async function addedWaits(home, model: string) {
  const other = await home.addUser(unseen())
  const chat = () => firstTokenMs(other, model, { messages: [{ role: 'user', content: `${unseen()} Hello` }] })
  const usual = await medianOf(5, chat)
  async function beside(start) {
    const waits = []
    for (let run = 0; run < 7; run++) {
      const leaving = new AbortController()
      const work = start(leaving.signal).catch(() => {})
      await sleep(900 + 173 * run)
      waits.push((await chat()) - usual)
      leaving.abort()
      await work
      // A real question ends the preparing.
      await firstTokenMs(home.user, model)
    }
    return { 'median added ms': rounded(median(waits)), 'worst added ms': rounded(Math.max(...waits)) }
  }
  const title = { model, max_tokens: 500 }
  await firstTokenMs(home.user, model)
  return {
    preparing: await beside(() => prepare(home.user, model, conversation())),
    'a title': await beside((signal) => home.user.chat('### Task: count from 1 to 300.', title, { signal })),
  }
}

export async function preparing() {
  const home = await startHome({ slots: 1, engine: { oneGpu: true, record: false } })
  const cache = new PromptCache({ msAToken: 2, room: 16 })
  home.engine.fallback = cache.before()
  home.engine.on(
    '### Task:',
    cache.before((answer) => answer.pace(Array(500).fill(' word'), 20)),
  )
  const rows = await addedWaits(home, MODEL)
  await home.stop()
  return rows
}

/** The tokens that rounds two to five read afresh, against those that they add. Unset if the engine doesn't say. */
async function freshShare(client: Client, model: string): Promise<number | undefined> {
  const messages = [{ role: 'user', content: `${unseen()} Look at each file in src with tool_1.` }]
  const usages = []
  for (let round = 1; round <= 5; round++) {
    const request = {
      model,
      messages,
      tools: TOOLS.slice(0, 4),
      tool_choice: round < 5 ? 'auto' : 'none',
      max_tokens: 2,
    }
    const { usage } = await client.json('POST', '/v1/chat/completions', request)
    // The calls are ours, since a model this small needs several tries for its own.
    const call = toolCall(`call_${round}`, 'tool_1', `{"id":"src/${round}.ts"}`)
    messages.push({ role: 'assistant', content: '', tool_calls: [call] })
    messages.push({ role: 'tool', tool_call_id: call.id, content: longChat(unseen())[0].content })
    usages.push({ prompt: usage.prompt_tokens, cached: usage.prompt_tokens_details?.cached_tokens })
  }
  const fresh = usages.slice(1).reduce((sum, { prompt, cached }) => sum + prompt - cached, 0)
  return usages[1].cached ? fresh / (usages[4].prompt - usages[0].prompt) : undefined
}

/** A home with an assistant of 20 tools, whose prompt no cache holds. */
async function withButler(daemon, model: string, work): Promise<number> {
  const shop = toolFolder()
  const office = ['write_cell', 'save_book', 'write_slowly', 'grow', 'echo', 'meet'].map((name) => `office/${name}`)
  const butler = { model, system: `${unseen()} You help our family.`, tools: ['files', ...office] }
  const mcpServers = { files: shop.files, office: shop.office }
  const home = await startHome({ config: { assistants: { butler } }, daemon: { ...daemon, mcpServers } })
  await toolServersUp(home, 2)
  const ms = await work(await home.addUser('Ann', { tools: ['files', 'office'] }), home)
  await home.stop()
  shop.remove()
  return ms
}

/** The guard holds back what may be a call, so a reply of two tokens stands for the first token. */
const twoTokensMs = (client: Client, fields: object) =>
  timed(1, () => client.json('POST', '/v1/chat/completions', { messages: [QUESTION], max_tokens: 2, ...fields }))

/** The small model takes no tools, so the engine alone is given the prompt that hearthgate writes for such a model. */
const butlerAlone = (direct: Client, model: string) =>
  withButler({ models: { [MODEL]: { tools: false } } }, MODEL, async (member, { engine }) => {
    await member.ask(QUESTION.content, { model: 'butler' })
    return twoTokensMs(direct, { model, messages: engine.seen(QUESTION.content)[0].body.messages })
  })

const butlerAfter = (idleMs: number, daemon, model: string) =>
  withButler(daemon, model, (member) => sleep(idleMs).then(() => twoTokensMs(member, { model: 'butler' })))

/** Reading in slices takes longer than in one go. `enough` is by how much at most. */
async function onEngine({ url, model, unload, enough }) {
  const daemon = { engines: [{ url }], context: 8192, warm: false }
  const direct = new Client(url, 'none')
  const home = await startHome({ daemon })
  const rows = {}
  const row = (name, alone, ours) => {
    rows[name] = { 'alone ms': rounded(alone), 'hearthgate ms': rounded(ours), ratio: rounded(ours / alone) }
  }
  const unloaded = (work) => medianOf(RUNS, () => unload().then(work))

  await firstTokenMs(direct, model)
  const alone = await medianOf(RUNS, () => afterTyping(direct, model, 0))
  const cold = await unloaded(() => afterTyping(direct, model, 0))
  await unload()
  await firstTokenMs(home.user, model)
  for (const share of [0.25, 0.5, enough])
    row(
      `typing for ${share} of the engine's time`,
      alone,
      await medianOf(RUNS, () => afterTyping(home.user, model, share * alone)),
    )
  row(
    'the model unloaded',
    cold,
    await unloaded(() => sleep(NEWS_MS).then(() => afterTyping(home.user, model, enough * cold))),
  )
  const fresh = await freshShare(home.user, model)
  if (fresh) rows['five rounds: fresh tokens to new ones'] = { ratio: rounded(fresh) }
  await home.stop()

  const unread = await medianOf(RUNS, () => butlerAlone(direct, model))
  row(
    "an assistant's first question",
    unread,
    await medianOf(RUNS, () => butlerAfter(QUIET_MS + enough * unread, daemon, model)),
  )

  // Nothing is prepared that would push out another person's cache, so the engine is said to keep them all.
  const shared = await startHome({ daemon: { ...daemon, models: { [model]: { savesCaches: true } } } })
  Object.assign(rows, await addedWaits(shared, model))
  await shared.stop()
  return rows
}

const post = (url, body) => fetch(url, { method: 'POST', body: JSON.stringify(body) })
const listed = async (url) => (await fetch(url)).json()

export async function returningToOllama() {
  const { url, chat, stop } = await startRealOllama()
  async function unload() {
    await post(`${url}/api/generate`, { model: chat.name, keep_alive: 0 })
    await waitFor('the unloading', async () => !(await listed(`${url}/api/ps`)).models.length)
  }
  return onEngine({ url, model: chat.name, unload, enough: 1.5 }).finally(stop)
}

export async function returningToLlama() {
  const ollama = await startRealOllama()
  await ollama.stop()
  const folder = mkdtempSync(join(tmpdir(), 'hearthgate-bench-'))
  const { url, stop } = await startLlamaRouter(ollama.chat, folder, 'small', '-c', '8192')
  // The router does not always act on the first order.
  const unload = () =>
    waitFor('the unloading', async () => {
      await post(`${url}/models/unload`, { model: 'small' }).then(() => sleep(500))
      return (await listed(`${url}/models`)).data[0].status.value === 'unloaded'
    })
  const rows = await onEngine({ url, model: 'small', unload, enough: 2 }).finally(stop)
  rmSync(folder, { recursive: true })
  return rows
}
