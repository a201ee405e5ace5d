import { afterAll, expect, onTestFinished } from 'vitest'
import { launchBrowser } from '../support/browser.ts'
import { linkFor } from '../support/device.ts'

const browser = await launchBrowser()
afterAll(() => browser.close())

/** People at a household's web app, each in a browser context of their own. */
export function visitorsOf(home) {
  async function visit(link, device = {}) {
    const context = await browser.newContext(device)
    const page = await context.newPage()
    const errors = []
    page.on('pageerror', (error) => errors.push(error.message)).on('dialog', (dialog) => dialog.accept())
    onTestFinished(() => context.close().then(() => expect(errors).toEqual([])))
    // A prompt that is read ahead would use up the replies that a test has scripted for the real request.
    await page.route('**/prepare', (route) => route.fulfill({ json: {} }))
    const allowPreparing = () => page.unroute('**/prepare')
    await page.goto(link)
    const press = (name) => page.getByRole('button', { name, exact: true }).click()
    await press('Start chatting')
    await page.getByRole('heading', { name: 'Hello' }).waitFor()
    const sees = (text) => page.getByText(text).filter({ visible: true }).first().waitFor()
    const say = (text) =>
      page
        .getByLabel('Message', { exact: true })
        .fill(text)
        .then(() => press('Send'))
    const choose = (name) =>
      page
        .getByRole('button', { name: 'Model:' })
        .click()
        .then(() => page.getByRole('dialog').getByRole('button', { name }).click())
    const status = (method, path, body?) =>
      page.evaluate(
        async ([method, path, body]) =>
          (await fetch(path, { method, body, headers: { 'x-hearthgate-app': '1' } })).status,
        [method, path, JSON.stringify(body)],
      )
    return { page, press, sees, say, choose, status, allowPreparing }
  }
  const member = async (name, fields = {}, device = {}) => {
    const user = await home().addUser(name, fields)
    return { user, ...(await visit(await linkFor(home(), user.id), device)) }
  }
  return { visit, member }
}
