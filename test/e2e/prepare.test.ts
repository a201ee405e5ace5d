import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, onTestFinished, test } from 'vitest'
import { streamed, WITH_EVENTS } from '../support/client.ts'
import { signIn } from '../support/device.ts'
import { MODEL as model } from '../support/engine.ts'
import { RUNTIMES, startHome } from '../support/home.ts'
import { longChat, PREPARE, PromptCache } from '../support/prompt-cache.ts'
import { toolFolder, toolServersUp } from '../support/tool-servers.ts'
import { waitFor } from '../support/wait.ts'

const asking = (history, content = 'And now?') => ({ messages: [...history, { role: 'user', content }] })
const prepare = (client, history, fields = {}) => client.chat('', { ...asking(history, '.'), ...fields }, PREPARE)
/** Long enough for work that was going to start to have reached the engine. */
const A_MOMENT_MS = 400

async function homeWith(options = {}, cacheOptions = {}) {
  const home = await startHome({ slots: 1, engine: { oneGpu: true }, ...options })
  onTestFinished(() => home.stop())
  const cache = new PromptCache(cacheOptions)
  home.engine.reset()
  home.engine.fallback = cache.before()
  const hasRead = (text) => waitFor(`"${text}" to be read`, () => cache.holds(text) && !home.engine.active)
  return { home, cache, hasRead }
}

async function homeWithClerk(options = {}) {
  const shop = toolFolder()
  onTestFinished(shop.remove)
  const clerk = { model, system: 'You keep the books. '.repeat(40), tools: ['office'], ...options.clerk }
  const daemon = { mcpServers: { office: shop.office }, models: { [model]: options.abilities ?? {} } }
  const parts = await homeWith({ runtime: options.runtime, config: { assistants: { clerk } }, daemon })
  await toolServersUp(parts.home, 1)
  return { ...parts, shop, member: await parts.home.addUser('Ann', { tools: ['office'] }) }
}

describe.each(RUNTIMES)('on %s', (runtime) => {
  test('a prepared conversation is not read again, and the dashboard counts the cached share', async () => {
    const { home, cache, hasRead } = await homeWith({ runtime, cloud: true })
    const history = longChat('Boiler')
    expect((await prepare(home.user, history)).status).toBe(202)
    await hasRead('Boiler ends.')
    expect(cache.reads.every(({ isSlice }) => isSlice)).toBe(true)
    expect(await home.user.ask('', asking(history))).toBe('ok')
    expect(cache.reads.at(-1).fresh).toBeLessThan(10)
    expect(home.cloud.requests).toEqual([])
    const stats = () => home.admin.json('GET', '/admin/api/stats?hours=24')
    await expect
      .poll(async () => (await stats()).whole, { timeout: 10_000 })
      .toMatchObject({ local: 1, cachedPercent: 100 })
  })

  test("an assistant's prompt and tools are read as its real request will have them, and no tool runs", async () => {
    const { home, cache, hasRead, shop, member } = await homeWithClerk({ runtime })
    home.engine.fallback = cache.before((answer) => answer.call('echo', { id: '1' }))
    const history = longChat('Books', 400)
    await prepare(member, history, { model: 'clerk' })
    await hasRead('Books ends.')
    await sleep(A_MOMENT_MS)
    expect(shop.calls()).toEqual([])
    home.engine.fallback = cache.before()
    await member.ask('', { ...asking(history), model: 'clerk' })
    expect(cache.reads.at(-1).prompt).toContain('write_cell')
    expect(cache.reads.at(-1).fresh).toBeLessThan(10)
  })

  test('a chat waits for one slice at most, and a title gives way and is redone', async () => {
    const { home, cache } = await homeWith({ runtime }, { msAToken: 2 })
    const other = await home.addUser('Ben')
    await prepare(home.user, longChat('Slow', 8000))
    await waitFor('some slices', () => cache.reads.length > 2)
    const before = cache.reads.length
    await other.ask('Hello')
    expect(cache.reads.slice(before).findIndex(({ isSlice }) => !isSlice)).toBeLessThanOrEqual(2)
    expect(Math.max(...cache.reads.map(({ fresh }) => fresh))).toBeLessThan(400)

    home.engine.on('### Task:', (answer) => answer.text('Half a').hang(), 'A title')
    const title = other.ask('### Task: name this chat')
    await waitFor('the title', () => home.engine.seen('### Task:').length)
    expect(await home.user.ask('Hello')).toBe('ok')
    expect(await title).toBe('A title')
    expect(home.engine.seen('### Task:').map(({ cancelled }) => cancelled)).toEqual([true, false])
  })

  test('the web app prepares a stored conversation with the draft, which is not kept', async () => {
    const { home, cache, hasRead } = await homeWith({ runtime })
    const device = await signIn(home, home.user.id)
    const all = '/app/api/conversations'
    const ask = (path, position, text) => device.json('POST', path, { action: 'ask', position, model, text })
    const path = `${all}/${(await ask(all, 0, 'First words')).conversation.id}`
    await waitFor('the answer', async () => (await device.json('GET', path)).entries[1].end)
    const text = `${'A long letter. '.repeat(200)}Yours, Ann`
    expect((await device.post(`${path}/prepare`, { model, text })).status).toBe(202)
    await hasRead('Yours, Ann')
    expect(JSON.stringify(await device.json('GET', path))).not.toContain('letter')
    const stranger = await signIn(home, (await home.addUser('Eve')).id)
    expect((await stranger.post(`${path}/prepare`, { model, text })).status).toBe(404)
    await ask(path, 2, text)
    await waitFor('the question', () => !cache.reads.at(-1).isSlice)
    expect(cache.reads.at(-1).fresh).toBeLessThan(10)
    expect(home.log).not.toContain('letter')
  })
})

test("it leaves another person's conversation in the only slot, and takes a second slot", async () => {
  for (const slots of [1, 2]) {
    const { home, cache, hasRead } = await homeWith({ slots }, { room: slots })
    await (await home.addUser('Ben')).ask('', asking(longChat('Bens')))
    await prepare(home.user, longChat('Mine'))
    await (slots === 1 ? sleep(A_MOMENT_MS) : hasRead('Mine ends.'))
    expect(cache.holds('Mine 0.')).toBe(slots === 2)
    if (slots === 1) continue
    await prepare(home.user, [...longChat('Mine'), ...longChat('More')])
    await hasRead('More ends.')
  }
})

test('once an engine has been seen to put caches aside, one slot is no obstacle', async () => {
  const { home, hasRead } = await homeWith({}, { room: 100 })
  const ben = await home.addUser('Ben')
  await ben.ask('', asking(longChat('Bens')))
  await home.user.ask('Hello')
  await ben.ask('', asking(longChat('Bens')))
  await prepare(home.user, longChat('Mine'))
  await hasRead('Mine ends.')
})

test('with home offline it answers at once and sends nothing to the cloud, even if pinned there', async () => {
  const { home } = await homeWith({ cloud: true })
  await home.daemon.kill()
  await home.host.offline()
  for (const route of [{}, { 'x-hearthgate-route': 'cloud' }]) {
    const response = await home.user.chat('Secret', {}, { headers: { ...PREPARE.headers, ...route } })
    expect(response.status).toBe(202)
  }
  await sleep(A_MOMENT_MS)
  expect(home.cloud.requests).toEqual([])
})

test('a prompt too slow for the budget stays home once it is prepared, and a long read is announced', async () => {
  const config = { budget: { firstToken: '500ms' } }
  const { home, hasRead } = await homeWith({ cloud: true, config }, { msAToken: 1.5, room: 200 })
  const atHome = { headers: { 'x-hearthgate-route': 'local', ...WITH_EVENTS.headers } }
  await streamed(home.user, '', asking(longChat('Timed', 800)), atHome)
  const reasonFor = async (name) => (await streamed(home.user, '', asking(longChat(name)))).report
  expect(await reasonFor('Cold')).toMatchObject({ route: 'cloud', reason: 'prefill' })
  await prepare(home.user, longChat('Warm'))
  await hasRead('Warm ends.')
  // Another member's many conversations must not make the gateway forget it.
  const other = await home.addUser('Ben')
  for (let n = 0; n < 40; n++) await other.ask(crypto.randomUUID())
  expect(await reasonFor('Warm')).toMatchObject({ route: 'local' })
  const { statuses } = await streamed(home.user, '', asking(longChat('Shown')), atHome)
  expect(statuses.find(({ state }) => state === 'working').readingMs).toBeGreaterThan(2000)
})

test('a title is stopped three times, and then left to finish', async () => {
  const { home } = await homeWith()
  const hanging = (answer) => answer.hang()
  home.engine.on('### Task:', hanging, hanging, hanging, () => sleep(A_MOMENT_MS, 'A title'))
  const title = home.user.ask('### Task: name this chat')
  for (let tries = 1; tries <= 4; tries++) {
    await waitFor('the title', () => home.engine.seen('### Task:').length === tries)
    await home.user.ask('Hello')
  }
  expect(await title).toBe('A title')
  expect(home.engine.seen('### Task:').map(({ cancelled }) => cancelled)).toEqual([true, true, true, false])
})

test('a whole background reply shows its progress, and may wait behind a chat for longer than a stall', async () => {
  const { home } = await homeWith({ cloud: true, config: { budget: { stall: '700ms' } } })
  const slowly = (answer) => answer.pace(Array(15).fill('.'), 100)
  const title = (headers) => home.user.chat('### Task: name it', {}, { headers }).then((response) => response.json())
  home.engine.on('### Task:', slowly).on('Hello', slowly)
  const written = title({ 'x-hearthgate-budget': '1s' })
  await waitFor('the title', () => home.engine.seen('### Task:').length)
  await sleep(A_MOMENT_MS)
  await home.user.ask('Hello')
  expect([(await written).choices[0].message.content, home.cloud.requests]).toEqual(['.'.repeat(15), []])
  home.engine.on('### Task:', (answer) => answer.text('Half').hang())
  expect((await title({ 'x-hearthgate-route': 'local' })).error.code).toBe('stalled')
})

test('people take turns, a slice that hangs is given up, and a removed person is no longer read for', async () => {
  const { home, cache, hasRead } = await homeWith(
    { slots: 4, config: { budget: { stall: '1s' } } },
    { msAToken: 2, room: 200 },
  )
  const [ben, eve] = [await home.addUser('Ben'), await home.addUser('Eve')]
  home.engine.on('Stuck', (answer) => answer.hang())
  await prepare(eve, longChat('Stuck'))
  await prepare(ben, longChat('Endless', 20_000))
  await prepare(home.user, longChat('Short', 400))
  await waitFor('the short one', () => cache.holds('Short ends.'))
  expect(cache.holds('Endless ends.')).toBe(false)
  await home.admin.json('DELETE', `/admin/api/users/${ben.id}`)
  await hasRead('Short ends.')
  const { length } = home.engine.requests
  await sleep(A_MOMENT_MS)
  expect(home.engine.requests).toHaveLength(length)
})

test('what is stored of a draft is the same for any text of its length', async () => {
  const { home, hasRead } = await homeWith()
  const text = 'A secret. '.repeat(50)
  await home.user.chat(text, {}, PREPARE)
  await hasRead(text)
  await home.gateway.restart('SIGTERM')
  expect(await (await home.admin.get('/admin/api/backup')).text()).toContain(
    String.raw`\"outline\":{\"tools\":0,\"lengths\":[500]}`,
  )
})

test('a person may prepare 60 times a minute, which takes nothing from their questions', async () => {
  const { home } = await homeWith()
  const member = await home.addUser('Ann', { requestsPerMinute: 1 })
  const statuses = []
  for (let n = 0; n < 61; n++) statuses.push((await prepare(member, [])).status)
  expect(statuses).toEqual([...Array(60).fill(202), 429])
  expect(await member.ask('Hello')).toBe('ok')
})

test("an idle host reads an assistant's prompt and tools unasked", async () => {
  const { cache, hasRead, member } = await homeWithClerk({ abilities: { grammar: true, toolRole: true } })
  await hasRead('"meet"')
  const standing = cache.reads.at(-1).prompt.length / 4
  await member.ask('Hello', { model: 'clerk' })
  expect(cache.reads.findLast(({ prompt }) => prompt.includes('write_cell')).fresh).toBeLessThan(standing / 5)
})

test('each round of a tool turn reads only what is new, the last one too', async () => {
  const { home, cache, member } = await homeWithClerk({ abilities: { grammar: true }, clerk: { maxRounds: 4 } })
  const calls = [1, 2, 3, 4].map((n) => cache.before((answer) => answer.call('echo', { id: `${n}`.repeat(200) })))
  home.engine.on('Five rounds', ...calls, cache.before('Done.'))
  const noAids = { headers: { 'x-hearthgate-aids': 'none' } }
  await member.chat('Five rounds', { model: 'clerk' }, noAids)
  const rounds = cache.reads.slice(cache.reads.findIndex(({ prompt }) => prompt.includes('Five rounds')))
  expect(rounds).toHaveLength(5)
  const added = (rounds[4].prompt.length - rounds[0].prompt.length) / 4
  expect(rounds.slice(1).reduce((sum, { fresh }) => sum + fresh, 0)).toBeLessThan(1.1 * added)
})
