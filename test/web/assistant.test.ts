import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeEach, describe, expect, test } from 'vitest'
import { PHONE } from '../support/browser.ts'
import { linkFor } from '../support/device.ts'
import { useHome } from '../support/each-runtime.ts'
import { MODEL as model } from '../support/engine.ts'
import { RUNTIMES } from '../support/home.ts'
import { toolFolder, toolServersUp } from '../support/tool-servers.ts'
import { waitFor } from '../support/wait.ts'
import { visitorsOf } from './visitors.ts'

const call = (name, input) => (answer) => answer.call(name, input)
const write = (path, content = 'x') => call('write_file', { path, content })

describe.each(RUNTIMES)('on %s', { timeout: 90_000 }, (runtime) => {
  const shop = toolFolder()
  const home = useHome({
    runtime,
    config: {
      assistants: {
        other: { model, tools: ['files'] },
        clerk: { model, tools: ['files', 'office'], done: { when: 'writing', changed: shop.folder } },
      },
      approvals: { rules: { office: 'allow' } },
    },
    daemon: { mcpServers: { files: shop.files, office: shop.office } },
  })
  const { visit, member } = visitorsOf(home)
  const exists = (path) => existsSync(join(shop.folder, path))
  const read = (path) => readFileSync(join(shop.folder, path), 'utf8')
  beforeEach(() => toolServersUp(home(), 2))
  afterAll(shop.remove)

  let people = 0
  async function asking(...scripts) {
    home().engine.on('job', ...scripts)
    const person = await member(`Gran ${++people}`, { tools: ['files', 'office'] }, PHONE)
    await person.choose('clerk')
    await person.say('job')
    const receipt = () => person.page.getByLabel('What was changed').last().innerText()
    return { ...person, receipt }
  }

  test('a long list leaves its path in view, and a double tap does not approve the next card', async () => {
    const list = Array.from({ length: 32 }, (_, n) => `item ${n}`).join('\n')
    const { page, press, sees, receipt } = await asking(
      (answer) => write('next.txt', list)(write('list.txt', list)(answer)),
      'Saved both!',
    )
    const allow = page.getByRole('button', { name: 'Allow once' })
    await allow.click({ trial: true })
    const target = await page.locator('.approval .target').boundingBox()
    expect([await page.locator('.approval dd').innerText(), target.y > 50]).toEqual([list, true])

    const { x, y } = await allow.boundingBox()
    await page.mouse.click(x + 9, y + 9)
    await page.locator('.approval .target', { hasText: 'next.txt' }).waitFor()
    const next = await allow.boundingBox()
    await page.mouse.click(next.x + 9, next.y + 9)
    await press('Deny')
    await sees('Saved both!')
    await expect.poll(receipt).toMatch(/^Done: write_file list.txt\s+Not allowed: write_file next.txt$/)
    expect([read('list.txt'), exists('next.txt')]).toEqual([list, false])
  })

  test('a card outlasts a restart, a decision on another device continues its answer, and a follow-up knows the steps', async () => {
    writeFileSync(join(shop.folder, 'shop.txt'), 'milk\neggs\n')
    const edit = call('edit_file', { path: 'shop.txt', edits: [{ oldText: 'milk\neggs', newText: 'milk\ntea' }] })
    const phone = await asking(call('read_text_file', { path: 'shop.txt' }), edit, 'Tea it is.', 'There were eggs.')
    const laptop = await visit(await linkFor(home(), phone.user.id))
    await phone.sees('Edit File?')
    expect(await phone.page.locator('.approval :is(.removed, .added)').allInnerTexts()).toEqual(['- eggs', '+ tea'])
    await home().gateway.restart()
    await toolServersUp(home(), 2)
    await laptop.page.goto(`${home().url}/approvals`)
    await laptop.press('Allow once')
    await phone.sees('Tea it is.')
    await expect.poll(phone.receipt).toBe('Done: edit_file shop.txt')
    expect(read('shop.txt')).toBe('milk\ntea\n')

    await phone.say('What was there before?')
    await phone.sees('There were eggs.')
    const { messages } = home().engine.seen('What was there')[0].body
    expect(messages.find(({ role }) => role === 'tool').content).toBe('milk\neggs\n')
    await expect.poll(phone.receipt).toBe('Nothing was changed.')
    await phone.choose('other')
    await phone.say('And you?')
    const [{ prompt }] = await waitFor(
      'the question',
      () => home().engine.seen('And you?').length && home().engine.seen('And you?'),
    )
    expect(prompt).not.toContain('milk')
    expect((await phone.exported()).text).toMatch(/> Done: `edit_file shop.txt`\.[\s\S]*> Nothing was changed\./)
  })

  test('a reply that is said again after its card repeats no write', async () => {
    shop.forget()
    const reply = (answer) =>
      write('card.txt')(answer.call('write_cell', { cell: 'A1' }).call('write_cell', { cell: 'B1' }))
    const { press, sees } = await asking(reply, reply, 'All written.')
    await press('Allow once')
    await sees('All written.')
    expect(shop.calls()).toEqual(['write_cell', 'write_cell'])
  })

  test('a new question withdraws a waiting card', async () => {
    const { page, sees, say, user } = await asking(write('never.txt'), 'A joke.')
    await sees('Write File?')
    await say('Tell me something else')
    await sees('A joke.')
    expect(await page.getByLabel('What was changed').first().innerText()).toContain('Not allowed: write_file never.txt')
    expect((await user.json('GET', '/v1/approvals')).data).toEqual([])
  })

  test('a server that writes and then crashes is not called "not done"', async () => {
    const { page, sees, receipt } = await asking(call('write_and_crash', { path: 'made.txt' }), 'Done!')
    await sees('Done!')
    await expect.poll(receipt).toMatch(/^Not known whether it took effect.*made.txt$/)
    expect([exists('made.txt'), await page.getByRole('article', { name: 'Answer' }).innerText()]).toEqual([
      true,
      expect.not.stringMatching(/not done|no file|Nothing was changed/),
    ])
  })

  test.each([
    ['Stop', ({ press }) => press('Stop')],
    ['a crash of the gateway', () => home().gateway.restart()],
  ])('after %s in mid-write the outcome is unknown, and Try again does not write again', async (_, interrupt) => {
    shop.forget()
    const slow = call('write_slowly', { text: 'rent' })
    const person = await asking(slow, slow, 'Paid!')
    await waitFor('the write', () => shop.calls().length)
    await interrupt(person)
    await expect.poll(person.receipt, { timeout: 20_000 }).toMatch(/^Not known whether it took effect/)
    await toolServersUp(home(), 2)
    await person.press('Try again')
    await person.sees('Paid!')
    await expect.poll(person.receipt).toMatch(/^Not known whether it took effect[^\n]*rent$/)
    expect(shop.calls()).toEqual(['write_slowly'])
  })
})
