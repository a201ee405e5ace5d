// Two devices, a bad line and double taps.
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, onTestFinished, test } from 'vitest'
import { PHONE } from '../support/browser.ts'
import { linkFor } from '../support/device.ts'
import { useHome } from '../support/each-runtime.ts'
import { MODEL as model } from '../support/engine.ts'
import { RUNTIMES } from '../support/home.ts'
import { ROOT } from '../support/part.ts'
import { visitorsOf } from './visitors.ts'

const soon = (read) => expect.poll(read, { timeout: 20_000 })

describe.each(RUNTIMES)('on %s', { timeout: 90_000 }, (runtime) => {
  const home = useHome({ runtime, cloud: true, config: { models: { kitchen: { model } }, defaultModel: 'kitchen' } })
  const { member, beside, onLine } = visitorsOf(home)
  const chatsOf = ({ page }) => page.locator('.conversations a').allTextContents()

  test('two devices show the same chat, list and versions, and a deleted chat gives its draft back', async () => {
    const laptop = await member('Both')
    const phone = await beside(laptop)
    home().engine.on('Name a fruit', 'Apple', 'Pear')
    await laptop.say('Name a fruit')
    await phone.page.getByRole('link', { name: 'Name a fruit' }).click()
    await phone.press('Try again')
    await soon(laptop.texts).toEqual(['Name a fruit', 'Pear'])
    await laptop.press('Earlier version')
    await soon(phone.texts).toEqual(['Name a fruit', 'Apple'])
    await phone.press('Edit')
    await phone.page.getByRole('textbox', { name: 'Your message' }).fill('Name a tree')
    await phone.page.reload()
    await phone.page.getByRole('dialog').getByRole('button', { name: 'Send' }).click()
    await soon(laptop.texts).toEqual(['Name a tree', 'ok'])
    await laptop.press('Earlier version')
    await soon(phone.texts).toEqual(['Name a fruit', 'Pear'])

    await phone.page.getByRole('switch').click()
    await laptop.sees('Only the computer at home answers.')
    await phone.box.fill('Half a thought')
    await laptop.press('Rename, export or delete')
    await laptop.press('Delete')
    await phone.sees('That chat no longer exists.')
    await soon(() => chatsOf(phone)).toEqual([])
    expect([await phone.box.inputValue(), await phone.page.getByRole('switch').isChecked()]).toEqual([
      'Half a thought',
      true,
    ])
  })

  test('Try again on a page that has fallen behind changes nothing, and the page catches up', async () => {
    const stale = await onLine('Behind')
    await stale.say('One')
    await stale.ended()
    stale.line.silent = 'down'
    const other = await beside(stale)
    await other.page.getByRole('link', { name: 'One' }).click()
    await other.say('Two')
    await soon(other.texts).toHaveLength(4)
    await stale.press('Try again')
    await stale.sees('No connection')
    stale.line.silent = false
    stale.line.cut()
    await soon(stale.texts).toEqual(['One', 'ok', 'Two', 'ok'])
    expect([await stale.page.locator('.outage').textContent(), home().engine.requests.length]).toEqual(['', 2])
  })

  test('Try again while home is offline leaves the good answer in view', async () => {
    const { page, say, press, ended, texts } = await member('Hopeful')
    await page.getByRole('switch').click()
    await say('Still there?')
    await ended()
    await home().daemon.kill()
    onTestFinished(() => home().daemon.start())
    await press('Try again')
    await soon(() => page.getByRole('alert').allTextContents()).toContainEqual(expect.stringContaining('offline'))
    await soon(texts).toEqual(['Still there?', 'ok'])
  })

  test('a Send whose reply is lost makes one chat, however often it is sent', async () => {
    const person = await onLine('Lost reply', PHONE)
    const { line, say, press, sees, box, texts } = person
    line.silent = 'down'
    await say('Only once')
    await soon(() => home().engine.seen('Only once').length).toBe(1)
    line.cut()
    await sees("Can't reach home")
    expect(await box.inputValue()).toBe('Only once')
    await person.page.getByRole('switch').click()
    await press('Send')
    await sleep(300)
    line.silent = false
    line.cut()
    await soon(texts).toEqual(['Only once', 'ok'])
    await soon(() => chatsOf(person)).toEqual(['Only once'])
    expect([
      await box.inputValue(),
      home().engine.requests.length,
      await person.page.locator('.notices').textContent(),
    ]).toEqual(['', 1, ''])
  })

  test('what is typed during a slow Send stays whole, also beside a second tab on a new chat', async () => {
    const { page, line, say, box, texts } = await onLine('Quick fingers')
    const other = await page.context().newPage()
    await other.goto(line.url)
    await other.getByText('Hello, Quick').waitFor()
    line.delayMs = 400
    await say('No')
    await box.fill('')
    await box.fill('Now tell me')
    await soon(texts).toEqual(['No', 'ok'])
    expect([await box.inputValue(), new URL(other.url()).pathname]).toEqual(['Now tell me', '/'])
  })

  test('a failed try says so under the good answer, and an edit of a question that has gone goes back to the box', async () => {
    const laptop = await member('Editor', { cloud: false })
    const phone = await beside(laptop)
    home().engine.on('First', 'Good.', (answer) => answer.refuse(500))
    await laptop.say('First')
    await laptop.press('Try again')
    await soon(() => laptop.page.locator('.notices').textContent()).toBe('The model at home failed.')
    expect(await laptop.texts()).toEqual(['First', 'Good.'])
    await phone.page.getByRole('link', { name: 'First' }).click()
    const edit = ({ press, page }, text) =>
      press('Edit').then(() => page.getByRole('textbox', { name: 'Your message' }).fill(text))
    const send = ({ page }) => page.getByRole('dialog').getByRole('button', { name: 'Send' }).click()
    await edit(laptop, 'Mine')
    await edit(phone, 'Yours').then(() => send(phone))
    await soon(laptop.texts).toEqual(['Yours', 'ok'])
    await send(laptop)
    await laptop.sees('changed on another device')
    expect([await laptop.box.inputValue(), await laptop.texts()]).toEqual(['Mine', ['Yours', 'ok']])
  })

  test('a double tap on Send stops nothing, on a quick line or a slow one', async () => {
    const { page, line, box, sees, ended, texts } = await onLine('Tapper', PHONE)
    for (const delayMs of [0, 150]) {
      line.delayMs = delayMs
      home().engine.on(`Tap ${delayMs}`, (answer) => answer.pace(['Slow', 'ly', ` ${delayMs}`], 400))
      await box.fill(`Tap ${delayMs}`)
      const send = page.getByRole('button', { name: 'Send' })
      await send.click()
      await sleep(250)
      await page.locator('.composer .primary').click({ force: true })
      await sees(`Slowly ${delayMs}`)
      await ended()
      home().engine.reset()
    }
    expect(await texts()).toEqual(['Tap 0', 'Slowly 0', 'Tap 150', 'Slowly 150'])
  })

  test('without a line the page says so, and opens a chat when the line is back', async () => {
    const { page, line, say, sees, ended, texts } = await onLine('Tunnel')
    await say('Before')
    await ended()
    await page.goto(line.url)
    await sees('Before')
    line.refusing = true
    line.cut()
    await page.getByRole('link', { name: 'Before' }).click()
    await sees('No connection')
    await sees('This chat will open when')
    line.refusing = false
    await soon(texts).toEqual(['Before', 'ok'])
  })

  test('a draft stays with its chat, with its photo and its Home only', async () => {
    const { page, box, say, ended, texts, press } = await member('Drafter')
    const state = async () => [
      await box.inputValue(),
      await page.getByRole('switch').isChecked(),
      await page.getByAltText('To be sent').count(),
    ]
    await say('Old chat')
    await ended()
    await page.getByRole('link', { name: 'New chat' }).click()
    await page.getByRole('switch').click()
    await box.fill('My diagnosis')
    await page.locator('input[type=file]').setInputFiles(`${ROOT}web/public/icon-192.png`)
    await soon(state).toEqual(['My diagnosis', true, 1])
    await page.getByRole('link', { name: 'Old chat' }).click()
    await soon(state).toEqual(['', false, 0])
    await page.goto(home().url)
    await soon(state).toEqual(['My diagnosis', true, 1])
    await press('Send')
    await soon(texts).toEqual(['My diagnosis', 'ok'])
    await page.reload()
    await soon(state).toEqual(['', true, 0])
  })

  test("a new chat opens on the owner's default, and a model that is taken away is not swapped", async () => {
    const { user, page, say, sees, box, choose, ended } = await member('Chooser')
    await choose(model)
    await say('Hello there')
    await ended()
    await page.getByRole('link', { name: 'New chat' }).click()
    await page.getByRole('button', { name: 'Model: kitchen' }).waitFor()
    await page.goBack()
    await home().admin.json('PATCH', `/admin/api/users/${user.id}`, { models: ['kitchen'], cloud: false })
    await sees(`${model} is no longer offered`)
    await box.fill('More')
    expect(await page.getByRole('button', { name: 'Send' }).isDisabled()).toBe(true)
    await choose('kitchen')
    await sees('Only the computer at home answers.')
  })

  test("a limit stays in view, with the time to go on in the person's own zone", async () => {
    const { page, say, box } = await member('Spent', { tokensPerDay: 1 }, { timezoneId: 'Asia/Kolkata' })
    await say('Anything at all')
    const notice = () => page.locator('.notices').textContent()
    await soon(notice).toMatch(/past today's allowance\. You can go on (tomorrow )?at 5:30\sAM\./)
    await page.reload()
    await soon(notice).toMatch(/5:30/)
    await page.getByRole('switch').click()
    expect([await box.inputValue(), await page.locator('.footnote').textContent()]).toEqual([
      'Anything at all',
      'Only the computer at home answers.',
    ])
  })

  test("after another member signs in, nothing of the first one's is left", async () => {
    const { page, box, say, ended, press } = await member('First')
    await page.locator('input[type=file]').setInputFiles(`${ROOT}web/public/icon-192.png`)
    await say('My photo')
    await ended()
    await box.fill('A private draft')
    const photo = await page.locator('.bubble img').getAttribute('src')
    // Intercepting requests turns the browser's cache off.
    await page.unrouteAll()
    const load = () => page.evaluate((path) => fetch(path).then(({ status }) => status), photo)
    expect(await load()).toBe(200)
    const left = await page.context().newPage()
    await left.goto(page.url())
    await left.getByText('My photo').first().waitFor()
    await page.goto(await linkFor(home(), (await home().addUser('Second')).id))
    await press('Sign in with this link instead')
    await page.getByText('Hello, Second').waitFor()
    await left.getByText('Hello, Second').waitFor()
    expect([await load(), await page.evaluate(() => JSON.stringify(localStorage))]).toEqual([
      404,
      expect.not.stringContaining('private'),
    ])
  })
})
