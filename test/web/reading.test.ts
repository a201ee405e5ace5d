// What a model wrote, as a browser shows it, and the app in other languages.
import { afterAll, describe, expect, test } from 'vitest'
import { sayTo } from '../../shared/messages/index.ts'
import { NARROW_PHONE } from '../support/browser.ts'
import { streamed } from '../support/client.ts'
import { useHome } from '../support/each-runtime.ts'
import { CLOUD_MODEL, MODEL as model } from '../support/engine.ts'
import { RUNTIMES } from '../support/home.ts'
import { toolFolder, toolServersUp } from '../support/tool-servers.ts'
import { visitorsOf } from './visitors.ts'

describe.each(RUNTIMES)('on %s', { timeout: 90_000 }, (runtime) => {
  const shop = toolFolder()
  const home = useHome({
    runtime,
    cloud: true,
    config: { defaultModel: model, assistants: { butler: { model, tools: ['files'] } } },
    daemon: { mcpServers: { files: shop.files } },
  })
  afterAll(shop.remove)
  const { member } = visitorsOf(home)

  test('maths and colours load only when an answer has them, and Copy works while code streams', async () => {
    const { page, say, ended, press } = await member(
      'Student',
      {},
      { ...NARROW_PHONE, permissions: ['clipboard-read', 'clipboard-write'] },
    )
    const scripts = () =>
      page.evaluate(() =>
        performance
          .getEntriesByType('resource')
          .map(({ name }) => name)
          .join(),
      )
    home().engine.on('Prices', '$5 or $10 &amp; &notmuch;')
    await say('Prices')
    await ended()
    expect([await scripts(), await page.locator('.markdown').textContent()]).toEqual([
      expect.not.stringMatching(/temml|highlight/i),
      '$5 or $10 & &notmuch;',
    ])

    home().engine.reset()
    const start = '$x^2$ and $\\nonsense$\n\n```js\nconst first = "a line that is longer than a phone is wide"\n'
    home().engine.on('Code', (answer) => answer.pace([start, ...Array(400).fill('let x\n')], 20))
    await say('Code')
    await page.locator('math msup').waitFor()
    await page.locator('.hljs-keyword').first().waitFor()
    const copy = page.getByRole('button', { name: 'Copy', exact: true })
    const button = await copy.elementHandle()
    await page.waitForTimeout(200)
    await button.press('Enter')
    expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(/^const first/)
    await press('Stop')
    await ended()
    const [above, code] = [await copy.boundingBox(), await page.locator('.code pre').boundingBox()]
    expect(above.y + above.height).toBeLessThanOrEqual(code.y + 1)
    expect(await page.locator('.formula').last().textContent()).toBe('$\\nonsense$')
  })

  test('a runaway answer is shown as plain text', async () => {
    const { say, ended, texts } = await member('Unlucky')
    const runaway = `${'>'.repeat(8000)} a`
    home().engine.on('Go', runaway)
    await say('Go')
    await ended()
    expect(await texts()).toEqual(['Go', runaway])
  })

  test('Arabic after English runs from the right, and Japanese columns have room', async () => {
    const { page, say, ended } = await member('Traveller', {}, NARROW_PHONE)
    home().engine.on(
      'Table',
      `Hello\n\nمرحبا بك!\n\n|${'項目|'.repeat(6)}\n|${'-|'.repeat(6)}\n|${'東京都の天気予報|'.repeat(6)}`,
    )
    await say('Table')
    await ended()
    const starts = await page.locator('.markdown p').evaluateAll((all) =>
      all.map((each) => {
        const range = new Range()
        range.selectNodeContents(each)
        return range.getBoundingClientRect().left
      }),
    )
    expect(starts[1]).toBeGreaterThan(starts[0] + 150)
    expect((await page.locator('td').first().boundingBox()).height).toBeLessThan(50)
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360)
  })

  test('an export has the title for a name, the true writer of each answer, and its failures', async () => {
    const { page, say, sees, exported, ended } = await member('Keeper')
    home().engine.on('旅行', (answer) => answer.refuse(500))
    await say('旅行 plans')
    await ended()
    await page.getByRole('switch').click()
    await say('And then?')
    await sees('The model at home failed.')
    const { name, text } = await exported()
    expect(name).toBe('旅行 plans.md')
    expect(text.split('\n\n')).toEqual([
      '# 旅行 plans',
      '## You',
      '旅行 plans',
      `## ${CLOUD_MODEL} (Cloud: the model at home failed)`,
      'ok',
      '## You',
      'And then?',
      `## ${model}`,
      '> The model at home failed.\n',
    ])
  })

  test("the language is the browser's until the person picks one, and then also that of their receipts", async () => {
    await toolServersUp(home(), 1)
    const { user, page, t, say, sees } = await member(
      'Oma',
      { tools: ['files'], cloud: false, requestsPerMinute: 1 },
      { locale: 'ja-JP' },
    )
    home().engine.on('天気', (answer) => answer.refuse(500, 'Broken at home'))
    await say('天気')
    await sees(t('problem.engine_error'))
    await say('もう一度')
    await sees(t('problem.too_fast', { count: 1 }))
    const words = (await page.locator('body').innerText()).replace(model, '').match(/[a-z_]{3,}/gi)
    expect([words, await page.locator('html').getAttribute('lang')]).toEqual([null, 'ja'])

    const german = sayTo({ language: 'de' })
    await page.getByRole('link', { name: t('nav.settings') }).click()
    await page.getByLabel(t('language.label')).selectOption('Deutsch')
    await sees(german('language.modelWritten'))
    await page.goBack()
    await sees(german('problem.engine_error'))
    await home().admin.json('PATCH', `/admin/api/users/${user.id}`, { requestsPerMinute: 60 })
    expect((await streamed(user, 'Hallo', { model: 'butler' })).text).toBe(
      `ok\n\n[hearthgate] ${german('receipt.nothing')}`,
    )
  })
})
