import { expect, test } from 'vitest'
import { signIn } from '../support/device.ts'
import { onEachRuntime } from '../support/each-runtime.ts'
import { MODEL } from '../support/engine.ts'
import { waitFor } from '../support/wait.ts'

const ALL = '/app/api/conversations'
const PHOTO = 'data:image/png;base64,AAEC'
const submission = (action, position, more = {}) => ({ action, position, model: MODEL, ...more })

onEachRuntime({ cloud: true }, (home) => {
  async function begin(name, text, more = {}, limits = {}) {
    const device = await signIn(home(), (await home().addUser(name, limits)).id)
    const { conversation } = await device.json('POST', ALL, submission('ask', 0, { text, ...more }))
    const path = `${ALL}/${conversation.id}`
    const read = async () => (await device.json('GET', path)).entries
    const ended = () => waitFor('the answer', () => read().then((entries) => entries.at(-1).end && entries))
    return { device, path, read, ended }
  }

  test('an answer goes on with nobody looking, and a late look gets all of it', async () => {
    const gate = Promise.withResolvers()
    home().engine.on('story', (answer) => answer.text('First') && gate.promise.then(() => ' and last.'))
    const { device, path, read, ended } = await begin('reader', 'A story')
    await waitFor('the start', async () => (await read())[1].text)
    ;(await device.watch(path)).close()
    const live = await device.watch(path)
    expect((await device.post(path, submission('ask', 2, { text: 'More' }))).status).toBe(409)
    gate.resolve()
    await live.until(({ events }) => events?.at(-1).type === 'finish')
    expect(live.lines[0].update.entries[1].text).toBe('First')
    expect((await ended())[1]).toMatchObject({ text: 'First and last.', end: 'stop', report: { route: 'local' } })
  })

  test('stop, continue, retry and edit', async () => {
    const { engine } = home()
    engine.on('poem', (answer) => answer.text('Roses are red').hang(), 'Roses are red, violets too.', 'Another.')
    const { device, path, read, ended } = await begin('poet', 'A poem', { photos: [PHOTO] })
    await waitFor('the start', async () => (await read())[1].text)
    const after = async (...args) => (await device.json('POST', ...args)) && (await ended()).map(({ text }) => text)
    expect(await after(`${path}/stop`)).toEqual(['A poem', 'Roses are red'])
    expect(await after(path, submission('continue', 1))).toEqual(['A poem', 'Roses are red, violets too.'])
    expect(await after(path, submission('retry', 1))).toEqual(['A poem', 'Another.'])
    expect(await after(path, submission('edit', 0, { text: 'A joke' }))).toEqual(['A joke', 'ok'])
    expect(engine.seen('A joke')[0].body.messages[0].content[1].image_url.url).toBe(PHOTO)
    const shown = (position, index) => after(`${path}/version`, { position, index })
    expect(await shown(0, 0)).toEqual(['A poem', 'Another.'])
    expect(await shown(1, 0)).toEqual(['A poem', 'Roses are red, violets too.'])
    expect((await read()).map(({ versions }) => versions)).toEqual(Array(2).fill({ index: 0, count: 2 }))
    expect(await after(path, submission('ask', 2, { text: 'Go on' }))).toHaveLength(4)
    expect(engine.seen('Go on')[0].prompt).not.toMatch(/Another|joke/)
    expect(await shown(0, 1)).toEqual(['A joke', 'ok'])
    expect(await shown(0, 0)).toEqual(['A poem', 'Roses are red, violets too.', 'Go on', 'Another.'])
  })

  test('a change that arrives twice is made once, and one from an older version is refused', async () => {
    const first = { id: 'change_number_one', conversationId: 'c_made_by_the_page', base: '', text: 'Once' }
    const { device, path, read, ended } = await begin('twice', 'Once', first)
    await ended()
    const second = submission('ask', 2, { id: 'change_number_two', base: first.id, text: 'Twice' })
    await Promise.all([device.post(path, second), device.post(path, second)])
    await ended()
    await device.json('POST', ALL, submission('ask', 0, first))
    await device.json('POST', path, second)
    const stale = { base: first.id }
    for (const [method, address, body] of [
      ['POST', path, submission('retry', 1)],
      ['POST', path, submission('retry', 3, stale)],
      ['POST', path, submission('edit', 0, { ...stale, text: 'Other' })],
      ['POST', `${path}/version`, { ...stale, position: 1, index: 0 }],
      ['POST', `${path}/stop?base=${first.id}`],
      ['PATCH', path, { base: 'another', homeOnly: false }],
      ['DELETE', `${path}?base=${first.id}`],
    ])
      expect((await (await device.request(method, address, body)).json()).problem).toEqual({
        code: 'changed_elsewhere',
      })
    expect((await read()).map(({ text }) => text)).toEqual(['Once', 'ok', 'Twice', 'ok'])
    expect([(await device.json('GET', ALL)).data.length, home().engine.requests.length]).toEqual([1, 2])

    const stranger = await signIn(home(), (await home().addUser('stranger')).id)
    expect((await stranger.post(ALL, submission('ask', 0, first))).status).toBe(409)
    expect((await stranger.watch(path)).lines[0].update).toBeNull()
  })

  test('a try that comes to nothing leaves the good answer in view, and stores a code', async () => {
    home().engine.on('riddle', 'A good answer.', (answer) => answer.refuse(500, 'Broken at home'))
    const { device, path, read, ended } = await begin('retrier', 'A riddle')
    await ended()
    const live = await device.watch(path)
    await device.json('POST', path, submission('retry', 1))
    expect((await live.until(({ problem }) => problem)).problem).toEqual({ code: 'engine_error' })
    expect((await read())[1]).toMatchObject({ text: 'A good answer.', versions: { index: 0, count: 2 } })
    const { entries } = await device.json('POST', `${path}/version`, { position: 1, index: 1 })
    expect([entries[0].problem, JSON.stringify(entries)]).toEqual([
      { code: 'engine_error' },
      expect.not.stringContaining(' '),
    ])
  })

  test("standing instructions reach the model, and no owner's list", async () => {
    const { device, path, ended } = await begin('particular', 'Hello')
    await ended()
    await device.json('PATCH', '/app/api/me', { instructions: 'Answer in verse.', base: '' })
    expect((await device.request('PATCH', '/app/api/me', { instructions: 'Be brief.', base: '' })).status).toBe(409)
    await device.json('POST', path, submission('ask', 2, { text: 'Dinner?' }))
    await ended()
    expect(home().engine.seen('Dinner?')[0].body.messages[0]).toEqual({ role: 'system', content: 'Answer in verse.' })
    expect(await (await home().admin.get('/admin/api/users')).text()).not.toContain('verse')
  })

  test('a refused edit loses nothing', async () => {
    const { device, path, read, ended } = await begin('hasty', 'Keep me', {}, { requestsPerMinute: 1 })
    await ended()
    expect((await device.post(path, submission('edit', 0, { text: 'Other' }))).status).toBe(429)
    expect((await read()).map(({ text }) => text)).toEqual(['Keep me', 'ok'])
  })

  test('search folds case in any script, and takes % as text', async () => {
    const { device, path, ended } = await begin('seeker', 'Wie geht es in ÖSTERREICH? 東京')
    await ended()
    await device.json('PATCH', path, { title: 'Trip' })
    const found = async (q) => (await device.json('GET', `${ALL}?${new URLSearchParams({ q })}`)).data.length
    expect(await Promise.all(['österreich', '東京', 'TRIP', '%', 'Paris'].map(found))).toEqual([1, 1, 1, 0, 0])
    await device.json('DELETE', path)
    expect(await found('')).toBe(0)
  })

  test('home only keeps a conversation home', async () => {
    home().engine.on('diary', (answer) => answer.refuse(500))
    expect(
      (
        await (
          await begin('diarist', 'My diary', { homeOnly: true, mayGoTo: [new URL(home().cloud.url).host] })
        ).ended()
      )[1].end,
    ).toBe('error')
    expect(home().cloud.requests).toEqual([])
  })

  test('a question outlasts kill -9, and its answer is marked as broken', { timeout: 120_000 }, async () => {
    home().engine.on('crash', (answer) => answer.hang())
    const { read } = await begin('unlucky', 'Before the crash')
    await home().gateway.restart()
    expect(await read()).toMatchObject([
      { text: 'Before the crash' },
      { end: 'error', problem: { code: 'interrupted' } },
    ])
  })
})
