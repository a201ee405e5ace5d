import { CLOUD_MODEL, MODEL as model } from '../support/engine.ts'

const ANSWER = `### 週末の予定 (Weekend)

これは**「重要」**です。2*3*4 = 24, 5~10 min, $5 or $10, and $e^{i\\pi} + 1 = 0$.

$$\\sum_{k=1}^{n} k = \\frac{n(n+1)}{2}$$

| 曜日 | 予定 | 持ち物 | 費用 |
|-|-|-|-:|
| 土曜日 | 東京都美術館<br>上野公園 | 傘とお弁当 | 1,200 |

- [x] [Tickets](https://example.com)
- مرحبا بك!

\`\`\`python
def total(prices):  # A first line that is longer than a phone is wide
    return sum(prices) * 1.1
\`\`\``

export const SCREENS_CONFIG = { defaultModel: model, assistants: { butler: { model, tools: ['files'] } } }

/** Takes an owner through every screen, and yields the name of each. */
export async function* screens(home, { page, t, say, press, sees, choose, ended }) {
  const dismiss = () => page.keyboard.press('Escape')
  const open = (path, text) => page.goto(home.url + path).then(() => sees(text))
  yield 'new-chat'
  home.engine.on('Plan', ANSWER)
  await say('Plan our weekend')
  await ended()
  await press(t('common.tryAgain'))
  await sees(t('versions.place', { number: 2, count: 2 }))
  await page.locator('math').first().waitFor()
  await page.locator('.hljs-keyword').first().waitFor()
  yield 'answer'
  await press(t('common.edit'))
  yield 'edit'
  await dismiss()
  await press(t('options.open'))
  yield 'options'
  await dismiss()
  await page.locator('.picker').click()
  yield 'picker'
  await dismiss()
  await open('/', t('chat.private'))
  home.engine.on('milk', (answer) => answer.call('write_file', { path: 'list.txt', content: 'milk' }))
  await choose('butler')
  await say('Add milk')
  await page.getByRole('button', { name: t('decide.once'), disabled: false }).waitFor()
  yield 'approval'
  await open('/approvals', t('decide.once'))
  yield 'approvals'
  await open('/settings', t('instructions.title'))
  yield 'settings'
  await open('/dashboard/setup', t('config.title.cloud'))
  yield 'dashboard-setup'
  await page.getByRole('button', { name: t('provider.test') }).click()
  await page
    .getByRole('dialog')
    .getByRole('button', { name: t('provider.test') })
    .click()
  await sees(t('provider.works', { model: CLOUD_MODEL }))
  yield 'provider-test'
  await dismiss()
  for (const section of ['cloud', 'assistants', 'models', 'rules']) {
    await press(t(`config.add.${section}`))
    yield `add-${section}`
    await dismiss()
  }
  for (const [tab, text] of Object.entries({
    '': 'chart.answers',
    hosts: 'hosts.free',
    requests: 'log.older',
    tools: 'log.older',
    people: 'people.link',
  })) {
    await open(`/dashboard${tab && `/${tab}`}`, t(text))
    yield `dashboard-${tab || 'overview'}`
  }
  await page.getByRole('button', { name: t('common.editNamed', { name: 'tester' }) }).click()
  yield 'person'
  await open('/join#spent', t('join.welcome'))
  await press(t('join.instead'))
  await sees(t('problem.expired'))
  yield 'join'
  await page.context().clearCookies()
  await open('/', t('join.needed'))
  yield 'signed-out'
}
