import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { titleIn } from '../../gateway/api/web/titles.ts'
import { signIn } from '../support/device.ts'
import { onEachRuntime } from '../support/each-runtime.ts'
import { MODEL } from '../support/engine.ts'
import { waitFor } from '../support/wait.ts'

const ALL = '/app/api/conversations'
const ASKED = 'Write a title'

test.each([
  ['"Boiler repair."\n', 'Boiler repair'],
  ['**「東京の天気」**', '東京の天気'],
  ['Título: "Capital de Perú"', 'Capital de Perú'],
  ['"Peru\'s capital"', "Peru's capital"],
  ['# Omas Kuchen', 'Omas Kuchen'],
  ['"Hamlet" explained', '"Hamlet" explained'],
  ['Sure!\nBoiler repair', undefined],
  ['<tool_call>{"name":"search"}', undefined],
  ['word '.repeat(20), undefined],
])('the title in %j is %j', (reply, title) => expect(titleIn(reply)).toBe(title))

onEachRuntime({ cloud: true, config: { titles: true } }, (home) => {
  async function begin(text, limits = {}) {
    const device = await signIn(home(), (await home().addUser(text, limits)).id)
    const mayGoTo = [new URL(home().cloud.url).host]
    const ask = (path, position, text) =>
      device.json('POST', path, { action: 'ask', position, model: MODEL, text, mayGoTo })
    const path = `${ALL}/${(await ask(ALL, 0, text)).conversation.id}`
    const title = async () => (await device.json('GET', path)).conversation.title
    return { device, path, title, goOn: (text) => ask(path, 2, text) }
  }

  test("a title continues the conversation at home, once, and takes nothing from its person's limits", async () => {
    const { engine } = home()
    engine.on(ASKED, 'Boiler repair')
    const { title, goOn } = await begin('My boiler makes a noise', { requestsPerMinute: 2 })
    await expect.poll(title, { timeout: 10_000 }).toBe('Boiler repair')
    const [question, naming] = engine.requests.map(({ body }) => body.messages)
    expect(naming.slice(0, -1)).toEqual([...question, { role: 'assistant', content: 'ok' }])
    await goOn('And now?')
    await sleep(800)
    expect(engine.seen(ASKED)).toHaveLength(1)
  })

  test('a title that fails at home does not go to the cloud, and is asked for after the next answer', async () => {
    const { engine, cloud } = home()
    engine.on(ASKED, (answer) => answer.refuse(500), 'Second try')
    const { title, goOn } = await begin('A secret')
    await waitFor('the first try', () => engine.seen(ASKED)[0])
    expect(await title()).toBe('A secret')
    await goOn('More')
    await expect.poll(title, { timeout: 10_000 }).toBe('Second try')
    expect(cloud.requests).toEqual([])
  })

  test("a person's own title stays", async () => {
    const renamed = Promise.withResolvers()
    home().engine.on(ASKED, () => renamed.promise.then(() => 'Too late'))
    const { device, path, title } = await begin('Holiday')
    const { closed } = await waitFor('the request', () => home().engine.seen(ASKED)[0])
    await device.json('PATCH', path, { title: 'Mine' })
    renamed.resolve()
    await closed.then(() => sleep(300))
    expect(await title()).toBe('Mine')
  })
})
