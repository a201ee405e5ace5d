import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { gzipSync } from 'node:zlib'
import { afterAll, describe, expect, test } from 'vitest'
import { PHONE } from '../support/browser.ts'
import { streamed } from '../support/client.ts'
import { useHome } from '../support/each-runtime.ts'
import { MODEL as model } from '../support/engine.ts'
import { RUNTIMES } from '../support/home.ts'
import { ROOT } from '../support/part.ts'
import { toolFolder, toolServersUp } from '../support/tool-servers.ts'
import { visitorsOf } from './visitors.ts'

describe.each(RUNTIMES)('on %s', { timeout: 90_000 }, (runtime) => {
  const shop = toolFolder()
  const home = useHome({
    runtime,
    cloud: true,
    config: { assistants: { librarian: { model, tools: ['files'] } } },
    daemon: { mcpServers: { files: shop.files } },
  })
  afterAll(shop.remove)

  const { visit, member } = visitorsOf(home)
  const writing =
    (path) =>
    (answer, { prompt }) =>
      prompt.includes('Successfully') ? 'It is on the list.' : answer.call('write_file', { path, content: 'milk' })

  test('invite, chat, approve, reload, revoke', async () => {
    await toolServersUp(home(), 1)
    const owner = await member('Owner', { owner: true })
    await owner.page.getByRole('link', { name: 'Dashboard' }).click()
    await owner.page.getByRole('link', { name: 'People' }).click()
    await owner.page.getByLabel('Name').fill('Gran')
    await owner.press('Invite')
    await owner.sees("Only the gateway's own machine can open this address")
    const link = await owner.page.locator('.secret').textContent()
    await owner.press('Close')
    await owner.press('Edit Gran')
    await owner.page.getByLabel('files').check()
    await owner.press('Save')
    await owner.page.getByRole('dialog').waitFor({ state: 'detached' })

    const gran = await visit(link, PHONE)
    home().engine.on('Add milk', writing('list.txt'))
    await gran.choose('librarian')
    await gran.say('Add milk')
    await gran.sees('Write File?')
    await gran.page.reload()
    await gran.press('Allow once')
    await gran.sees('It is on the list.')
    expect(readFileSync(join(shop.folder, 'list.txt'), 'utf8')).toBe('milk')
    await gran.page.reload()
    await gran.sees('write_file done')
    expect(await gran.page.getByRole('switch', { name: 'Home only' }).isChecked()).toBe(true)

    for (const [tab, text] of [
      ['Requests', 'librarian'],
      ['Tool runs', 'files/write_file'],
      ['Hosts', 'The GPU is free'],
      ['Overview', 'Answered at home'],
      ['People', 'Gran'],
    ]) {
      await owner.page.getByRole('link', { name: tab }).click()
      await owner.sees(text)
    }
    await owner.press('Edit Gran')
    await owner.press('Remove this person')
    await owner.page.getByRole('dialog').waitFor({ state: 'detached' })
    await gran.sees('You need an invitation')
  })

  async function inChat(name, fields) {
    const person = await member(name, fields)
    await person.choose(model)
    const homeOnly = person.page.getByRole('switch', { name: 'Home only' })
    return { ...person, homeOnly }
  }

  test('Home only counts from the tap, on a slow line', async () => {
    const { page, say, sees, homeOnly } = await inChat('Slow line')
    await say('First')
    await sees('ok')
    await page.route('**/app/api/conversations/*', (route) =>
      sleep(route.request().method() === 'PATCH' ? 1000 : 0).then(() => route.continue()),
    )
    home().engine.on('my secret', (answer) => answer.refuse(500, 'Broken at home'))
    await homeOnly.click()
    await say('my secret')
    await sees('The model at home failed.')
    await page.reload()
    await sees('Only the computer at home answers.')
    expect([await homeOnly.isChecked(), home().cloud.requests]).toEqual([true, []])
    await homeOnly.click()
    await sees('may answer')
  })

  test('Home only, tapped while a new chat is being sent, reaches that chat', async () => {
    const { page, say, sees, homeOnly } = await inChat('Second thoughts')
    const [tapped, stored] = [
      Promise.withResolvers(),
      page.waitForResponse((each) => each.request().method() === 'PATCH'),
    ]
    await page.route('**/app/api/conversations', async (route) => {
      const response = await route.fetch()
      await tapped.promise
      await route.fulfill({ response })
    })
    home().engine.on('my secret', (answer) => stored.then(() => answer.refuse(500, 'Broken at home')))
    await say('my secret')
    await homeOnly.click()
    tapped.resolve()
    await sees('The model at home failed.')
    expect([await homeOnly.isChecked(), home().cloud.requests]).toEqual([true, []])
  })

  test('Home only is sent again until the gateway has it, and the page says so meanwhile', async () => {
    const { page, say, sees, homeOnly } = await inChat('Bad line')
    const stored = page.waitForResponse((each) => each.request().method() === 'PATCH')
    let isDown = true
    await page.route('**/app/api/conversations/*', (route) =>
      isDown && route.request().method() === 'PATCH' ? route.abort() : route.continue(),
    )
    home().engine.on('my secret', (answer) => stored.then(() => answer.refuse(500, 'Broken at home')))
    await say('my secret')
    await page.waitForURL(/\/c\//)
    await homeOnly.click()
    await sees('may still leave')
    isDown = false
    await sees('The model at home failed.')
    await sees('Only the computer at home answers.')
    expect(home().cloud.requests).toEqual([])
  })

  test('a message leaves only if its page said that it might, and is then labelled at once', async () => {
    const { user, page, say, sees, press } = await inChat('Left open', { cloud: false })
    await sees('Only the computer at home answers.')
    await page.route('**/app/api/conversations', async (route) => {
      await home().admin.json('PATCH', `/admin/api/users/${user.id}`, { cloud: true })
      await route.continue()
    })
    home().engine.on('my secret', (answer) => answer.refuse(500, 'Broken at home'))
    home().cloud.on('my secret', (answer) => answer.hang())
    await say('my secret')
    await sees('The model at home failed.')
    expect(home().cloud.requests).toEqual([])
    await sees('may answer')
    await press('Try again')
    await sees('Sent to the cloud')
    await press('Stop')
    await sees('Stopped')
    await page.reload()
    await sees('Sent to the cloud')
  })

  test('a key made in Settings is for a chat app, until that is unticked', async () => {
    const { user, page, press } = await member('Key maker')
    await page.getByRole('link', { name: 'Settings' }).click()
    await page.getByLabel('What is it for?').fill('Phone app')
    await press('Make a key')
    await press('Close')
    const notice = page.getByRole('listitem').filter({ hasText: 'Phone app' }).getByRole('checkbox')
    const stored = async () =>
      (await home().admin.json('GET', '/admin/api/users')).data.find(({ id }) => id === user.id).credentials.at(-1)
    expect([await notice.isChecked(), (await stored()).cloudNotice]).toEqual([true, true])
    await notice.click()
    await expect.poll(stored).toMatchObject({ cloudNotice: false })
  })

  test("one member can't reach another's conversations, keys or approvals", async () => {
    await toolServersUp(home(), 1)
    const [ann, bob] = [await member('Ann', { tools: ['files'] }), await member('Bob', { tools: ['files'] })]
    home().engine.on('Add eggs', writing('eggs.txt'))
    await ann.choose(model)
    await ann.say('A private matter')
    await ann.page.waitForURL(/\/c\//)
    const chat = `/app/api/conversations/${ann.page.url().split('/').at(-1)}`
    const [card, approval] = /http\S+#(\S+)/.exec((await streamed(ann.user, 'Add eggs', { model: 'librarian' })).text)
    const [key] = (await home().admin.json('GET', '/admin/api/users')).data.find(
      ({ name }) => name === 'Ann',
    ).credentials
    const move = { action: 'retry', position: 1, model, homeOnly: false }
    const attempts = [
      ['GET', chat],
      ['POST', `${chat}/version`, { position: 1, index: 0 }],
      ['POST', `${chat}/stop`],
      ['POST', chat, move],
      ['PATCH', chat, { title: 'x' }],
      ['DELETE', chat],
      ['DELETE', `/app/api/credentials/${key.id}`],
      ['POST', `/v1/approvals/${approval}`, { decision: 'once' }],
    ]
    for (const attempt of attempts) expect([attempt, await bob.status(...attempt)]).toEqual([attempt, 404])
    await bob.page.goto(card)
    await bob.sees('Nothing awaits your approval')
    await bob.sees('Your chats will be here')
    await ann.page.goto(card)
    await ann.press('Allow once')
    await ann.sees('Now ask again in your app')
  })

  test("a model's output is formatted, and can neither run nor load anything", async () => {
    const { page, say, sees, choose } = await member('Reader')
    const loads = []
    page.on('request', (request) => loads.push(request.url()))
    const hostile = '<img src=/leak onerror="document.title=1"> ![cat](/leak) [link](javascript:document.title=1)'
    home().engine.on('Show', (answer) =>
      answer
        .reasoning('Let me think.')
        .pace(
          `${hostile}\n\n| a | b |\n|-|-|\n| 1 | 2 |\n\n\`\`\`js\nlet x\n\nlet y\n\`\`\`\nThe end`.match(/.{1,9}/gs),
          20,
        ),
    )
    await choose(model)
    await say('Show')
    await page.getByRole('button', { name: 'Try again' }).waitFor()
    expect(
      await Promise.all(
        ['.markdown table', '.markdown pre', '.markdown img', '[href^=javascript]'].map((each) =>
          page.locator(each).count(),
        ),
      ),
    ).toEqual([1, 1, 0, 0])
    expect([
      await page.title(),
      loads.filter((url) => url.includes('leak')),
      await page.getByText('Let me think.').isVisible(),
    ]).toEqual(['hearthgate', [], false])
    expect((await page.reload()).headers()['content-security-policy']).toContain("script-src 'self';")
    await sees('The end')
  })

  test('composition does not send, a photo arrives, and a cloud answer says why', async () => {
    const { page, sees, choose } = await member('Writer')
    await choose(model)
    home().engine.on('こんにちは', (answer) => answer.refuse(500))
    await page.locator('input[type=file]').setInputFiles(`${ROOT}web/public/icon-512.png`)
    await page.getByAltText('To be sent').waitFor()
    const box = page.getByLabel('Message', { exact: true })
    await box.fill('こんに')
    await box.dispatchEvent('keydown', { key: 'Enter', isComposing: true })
    await box.dispatchEvent('keydown', { key: 'Enter', keyCode: 229 })
    await box.fill('こんにちは')
    await box.press('Enter')
    await sees('Cloud: the model at home failed')
    expect(home().engine.requests.map(({ prompt }) => prompt)).toEqual(['こんにちは'])
    expect(home().engine.requests[0].body.messages[0].content[1].image_url.url).toMatch(/^data:image\/jpeg/)
  })

  test('the model reads a chat when it is opened, and a long draft before it is sent', async () => {
    const { page, say, sees, allowPreparing } = await member('Returner')
    await allowPreparing()
    const { engine } = home()
    const slices = (text) => engine.seen(text).filter(({ body }) => body.max_tokens === 1).length
    engine.on('Long ago', 'A long time indeed. '.repeat(50))
    await say('Long ago')
    await sees('A long time indeed.')
    await page.reload()
    await expect.poll(() => slices('A long time indeed.'), { timeout: 10_000 }).toBeGreaterThan(0)
    for (const name of ['Ann', 'Ben']) {
      await page.getByLabel('Message', { exact: true }).fill(`${`Dear ${name}, how are you? `.repeat(40)}Bye ${name}`)
      await expect.poll(() => slices(`Bye ${name}`), { timeout: 10_000 }).toBe(1)
    }
  })

  test('an answer goes on while the phone is away', async () => {
    const { page, say, sees, choose } = await member('Walker', {}, PHONE)
    const gate = Promise.withResolvers()
    home().engine.on('Tell', (answer) => answer.text('Once') && gate.promise.then(() => ' upon a time'))
    await choose(model)
    await say('Tell')
    await sees('Once')
    const address = page.url()
    await page.goto('about:blank')
    gate.resolve()
    await home().engine.seen('Tell')[0].closed
    await page.goto(address)
    await sees('Once upon a time')
  })

  test('the first load is under 80 KB in Japanese, whose messages weigh most', async () => {
    const { page } = await member('Haruka', {}, { locale: 'ja-JP' })
    const files = await page.evaluate(() =>
      performance.getEntriesByType('resource').map(({ name }) => new URL(name).pathname),
    )
    expect(files).toContainEqual(expect.stringContaining('/ja-'))
    const sizes = ['/index.html', ...files.filter((path) => path.includes('.') && !path.endsWith('.png'))].map(
      (path) => gzipSync(readFileSync(`${ROOT}dist/web${path}`)).length,
    )
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(80_000)
  })

  test('a member makes a key and adds a device', async () => {
    const { page, press, sees } = await member('Tinkerer')
    await page.getByRole('link', { name: 'Settings' }).click()
    await page.getByLabel('What is it for?').fill('Editor')
    await press('Make a key')
    const headers = { authorization: `Bearer ${await page.locator('.secret').textContent()}` }
    await press('Close')
    expect((await fetch(`${home().url}/v1/models`, { headers })).status).toBe(200)
    await press('Revoke Editor')
    await page.getByRole('button', { name: 'Revoke Editor' }).waitFor({ state: 'detached' })
    expect((await fetch(`${home().url}/v1/models`, { headers })).status).toBe(401)
    await press('Add a device')
    await sees('It works once')
    await (await visit(await page.locator('.secret').textContent())).sees('Hello, Tinkerer')
  })
})
