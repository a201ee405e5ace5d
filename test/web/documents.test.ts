import { expect, test } from 'vitest'
import { sample } from '../libraries/shelf.ts'
import { PHONE } from '../support/browser.ts'
import { useHome } from '../support/each-runtime.ts'
import { MODEL } from '../support/engine.ts'
import { visitorsOf } from './visitors.ts'

const home = useHome({ daemon: { models: { [MODEL]: { context: 4096 } } } })
const { member } = visitorsOf(home)

test('a document is picked, dropped or pasted, and its sources open', { timeout: 90_000 }, async () => {
  const { page, say, sees, press, allowPreparing } = await member('Reader', {}, PHONE)
  await allowPreparing()
  const pick = (name) =>
    page.locator('input[type=file]').setInputFiles({ name, mimeType: 'application/pdf', buffer: sample(name) })
  await pick('scan.pdf')
  await sees('scan.pdf: It is a scan')
  await page.getByLabel('Message', { exact: true }).fill('Hello')
  expect(await page.getByRole('button', { name: 'Send' }).isDisabled()).toBe(true)
  await press('Remove scan.pdf')

  await pick('manual.pdf')
  await page.evaluate(() => {
    const carrying = (name, text) => {
      const data = new DataTransfer()
      data.items.add(new File([text], name))
      return data
    }
    dispatchEvent(new DragEvent('drop', { dataTransfer: carrying('<b>dropped.md', 'A walrus.') }))
    const pasted = new ClipboardEvent('paste', { clipboardData: carrying('pasted.txt', 'A narwhal.') })
    document.querySelector('textarea').dispatchEvent(pasted)
  })
  await expect.poll(() => home().engine.seen('narwhal').length, { timeout: 20_000 }).toBeGreaterThan(0)
  home().engine.on('reset code for the frost guard?', 'Here it is.')
  await say('What is the reset code for the frost guard?')
  await sees('Here it is.')
  expect(home().engine.requests.at(-1).prompt).toMatch(/7314[\s\S]*walrus[\s\S]*narwhal/)
  await page.reload()
  await sees('<b>dropped.md')
  await sees('The model did not see all of manual.pdf.')
  await press('manual.pdf, page 40')
  expect(await page.getByRole('dialog').textContent()).toContain('7314')
})
