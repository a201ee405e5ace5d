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
    await (await device.get(`${path}/live`)).body.cancel()
    const live = await device.get(`${path}/live`)
    expect((await device.post(path, submission('ask', 2, { text: 'More' }))).status).toBe(409)
    gate.resolve()
    const lines = (await live.text())
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
    expect([lines[0].answer.text, lines.at(-1).events.at(-1).type]).toEqual(['First', 'finish'])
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
    expect(await (await device.get(`${path}/export`)).text()).toContain(`## You\n\nA joke\n\n![Photo](${PHOTO})`)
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
      { end: 'error', error: expect.stringContaining('restarted') },
    ])
  })
})
