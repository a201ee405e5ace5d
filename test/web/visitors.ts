import { readFileSync } from 'node:fs'
import { afterAll, expect, onTestFinished } from 'vitest'
import { sayTo } from '../../shared/messages/index.ts'
import { launchBrowser } from '../support/browser.ts'
import { linkFor } from '../support/device.ts'
import { startProxy } from '../support/network.ts'

const browser = await launchBrowser()
afterAll(() => browser.close())

/** People at a household's web app, each in a browser context of their own. */
export function visitorsOf(home) {
  async function visit(link, device = {}) {
    const t = sayTo({ language: device.locale?.slice(0, 2) })
    const context = await browser.newContext(device)
    const page = await context.newPage()
    const errors = []
    page.on('pageerror', (error) => errors.push(error.message)).on('dialog', (dialog) => dialog.accept())
    onTestFinished(() => context.close().then(() => expect(errors).toEqual([])))
    // A prompt that is read ahead would use up the replies that a test has scripted for the real request.
    await page.route('**/prepare', (route) => route.fulfill({ json: {} }))
    const allowPreparing = () => page.unroute('**/prepare')
    await page.goto(link)
    const box = page.getByLabel(t('composer.label'), { exact: true })
    const press = (name) => page.getByRole('button', { name, exact: true }).click()
    await press(t('join.start'))
    await box.waitFor()
    const sees = (text) => page.getByText(text).filter({ visible: true }).first().waitFor()
    const say = (text) => box.fill(text).then(() => press(t('composer.send')))
    const choose = (name) =>
      page
        .getByRole('button', { name: t('picker.label', { model: '' }).trim() })
        .click()
        .then(() => page.getByRole('dialog').getByRole('button', { name }).click())
    const status = (method, path, body?) =>
      page.evaluate(
        async ([method, path, body]) =>
          (await fetch(path, { method, body, headers: { 'x-hearthgate-app': '1' } })).status,
        [method, path, JSON.stringify(body)],
      )
    const texts = () => page.locator('.bubble, .markdown').allTextContents()
    const ended = () => page.getByRole('button', { name: t('common.tryAgain') }).waitFor()
    async function exported() {
      await press(t('options.open'))
      const [file] = await Promise.all([page.waitForEvent('download'), press(t('options.export'))])
      return { name: file.suggestedFilename(), text: readFileSync(await file.path(), 'utf8') }
    }
    return { exported, page, box, t, texts, ended, press, sees, say, choose, status, allowPreparing }
  }
  const member = async (name, fields = {}, device = {}) => {
    const user = await home().addUser(name, fields)
    return { user, ...(await visit(await linkFor(home(), user.id), device)) }
  }
  /** Another device of the same person's. */
  const beside = async ({ user }, device = {}) => visit(await linkFor(home(), user.id), device)

  /** A member whose every request goes through `line`. */
  async function onLine(name, device = {}) {
    const line = await startProxy(Number(new URL(home().url).port))
    onTestFinished(line.stop)
    const user = await home().addUser(name)
    return { user, line, ...(await visit((await linkFor(home(), user.id)).replace(home().url, line.url), device)) }
  }
  return { visit, member, beside, onLine }
}
