import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { ownedHome, SETTINGS, soon } from '../settings/owner.ts'
import { NARROW_PHONE } from '../support/browser.ts'
import { streamed } from '../support/client.ts'
import { useHome } from '../support/each-runtime.ts'
import { CLOUD_MODEL, MODEL as model } from '../support/engine.ts'
import { RUNTIMES } from '../support/home.ts'
import { visitorsOf } from './visitors.ts'

test.each(RUNTIMES)(
  'on %s, an owner with no config adds two providers and an assistant while 50 answers stream',
  { timeout: 120_000 },
  async (runtime) => {
    const { home } = await ownedHome({ runtime, slots: 60, config: { titles: undefined } })
    const { page, press, sees, say } = await visitorsOf(() => home).member('Owner', { owner: true })
    let isOver = false
    home.engine.on(/^count/, async (answer, { prompt }) => {
      for (let n = 0; !isOver && !answer.cancelled; n++) await sleep(200, answer.text(`${n},`))
      return prompt
    })
    const streams = Array.from({ length: 50 }, (_, n) => streamed(home.user, `count ${n}`))
    await soon(() => home.engine.seen('count').length).toBe(50)

    await page.getByRole('link', { name: 'Dashboard' }).click()
    await page.getByRole('link', { name: 'Set an address that others can reach' }).click()
    const dialog = page.getByRole('dialog')
    async function save(fields) {
      for (const [name, text] of Object.entries(fields)) await dialog.locator(`[name="${name}"]`).fill(text)
      await dialog.getByRole('button', { name: 'Save' }).click()
    }
    const clouds = [await home.adopt({ models: [CLOUD_MODEL] }), await home.adopt({ models: [CLOUD_MODEL] })]
    for (const [name, cloud] of [
      ['One', clouds[0]],
      ['Two', clouds[1]],
    ]) {
      await press('Add a provider')
      await save({ name, baseUrl: `${cloud.url}/v1`, apiKey: 'sk-key', model: CLOUD_MODEL, costPerMonth: '5' })
      await sees('needs a price')
      await save({ [`input/${CLOUD_MODEL}`]: '1', [`output/${CLOUD_MODEL}`]: '2' })
      await press(`Turn on: ${name}`)
      await sees(`will be sent to ${new URL(cloud.url).host}`)
      await press('Test')
      await sees('answers, and takes tools')
      await press('Let chats go to this provider')
      await page.getByRole('button', { name: `Turn off: ${name}` }).waitFor()
    }
    await press('Add an assistant')
    await save({ name: 'butler', model, system: 'You help our family.' })
    await dialog.waitFor({ state: 'detached' })
    await page.getByLabel('Model that a new chat opens on').fill('butler')
    await page.keyboard.press('Enter')
    await sees('Saved.')

    await page.getByRole('link', { name: 'New chat' }).click()
    await page.getByRole('button', { name: 'Model: butler' }).waitFor()
    await sees('If home is slow, One or Two may answer.')
    for (const each of [home.engine, clouds[0]]) each.on('Dinner', (answer) => answer.refuse(500))
    clouds[1].on(/You help our family[\s\S]*Dinner/, 'Soup.')
    await say('Dinner?')
    await sees('Soup.')

    isOver = true
    for (const [n, { text, finish, report }] of (await Promise.all(streams)).entries()) {
      const parts = text.split(',')
      expect([parts.pop(), finish, report.reason]).toEqual([`count ${n}`, 'stop', null])
      expect(parts).toEqual(parts.map((_, index) => String(index)))
    }
  },
)

describe('the dashboard', { timeout: 60_000 }, () => {
  const home = useHome({ cloud: true, config: { publicUrl: 'https://ai.example.com' } })
  const { visit } = visitorsOf(home)
  async function member(name, fields, device?) {
    const user = await home().addUser(name, fields)
    const { link } = await home().admin.json('POST', `/admin/api/users/${user.id}/invitations`, {})
    return { user, ...(await visit(link.replace('https://ai.example.com', home().url), device)) }
  }

  test('a person saved from a tab left open keeps what was changed elsewhere', async () => {
    const { page, press, sees } = await member('Owner', { owner: true })
    const { id } = await home().addUser('Gran', { tools: ['old'] })
    await page.goto(`${home().url}/dashboard/people`)
    await press('New link for Gran')
    await page.getByRole('img', { name: 'QR code' }).waitFor()
    await press('Close')
    await sees('A sign-in link is open until')
    await press('Edit Gran')
    await home().admin.json('PATCH', `/admin/api/users/${id}`, { cloud: false, tools: [] })
    await page.getByLabel('Requests at once').fill('3')
    await press('Save')
    const gran = async () => (await home().admin.json('GET', '/admin/api/users')).data.find((each) => each.id === id)
    await soon(gran).toMatchObject({ concurrent: 3, cloud: false, tools: [] })
    await press('Cancel the link')
    await soon(gran).toMatchObject({ invitedUntil: null })
  })

  test('an entry that is opened and saved stays as it was', async () => {
    const { page, press } = await member('Careful owner', { owner: true })
    const entries = [
      { section: 'rules', name: 'notes', value: 'deny' },
      {
        section: 'assistants',
        name: 'poet',
        value: { model, tools: ['gone/read'], params: { seed: 1 }, temperature: 0 },
      },
      { section: 'models', name: 'fast', value: { model, cloud: false, budget: { stall: '5s' } } },
    ]
    for (const entry of entries) await home().admin.json('PATCH', SETTINGS, entry)
    await page.goto(`${home().url}/dashboard/setup`)
    for (const { name } of entries) {
      await press(`Edit ${name}`)
      await page.getByRole('dialog').getByRole('button', { name: 'Save' }).click()
      await page.getByRole('dialog').waitFor({ state: 'detached' })
    }
    const stored = (await home().admin.json('GET', SETTINGS)).entries.filter(({ locked }) => !locked)
    expect(stored).toEqual(entries.map((entry) => ({ ...entry, locked: false })))
  })

  test("a phone shows each request's result", async () => {
    const { user, page } = await member('Second owner', { owner: true }, NARROW_PHONE)
    await user.chat('', { model: 'unknown' })
    await page.goto(`${home().url}/dashboard/requests`)
    const { x, width } = await page.getByText('model_not_found').boundingBox()
    expect(x + width).toBeLessThan(340)
  })

  test('a member is led away from it, and their settings to paste hold the public address and no revoked key', async () => {
    const { page, press, sees } = await member('Member')
    await page.goto(`${home().url}/dashboard`)
    await sees('Hello, Member')
    await page.getByRole('link', { name: 'Settings' }).click()
    await page.getByLabel('What is it for?').fill('Editor')
    await press('Make a key')
    const key = await page.locator('.secret').textContent()
    await press('Close')
    const pasted = async () => (await page.locator('.code pre').allTextContents()).join('\n')
    await soon(pasted).toContain(`export OPENAI_BASE_URL=https://ai.example.com/v1\nexport OPENAI_API_KEY=${key}`)
    await press('Revoke Editor')
    await soon(pasted).not.toContain(key)
    expect(await pasted()).not.toMatch(/=MODEL\b|127\.0\.0\.1/)
  })
})
