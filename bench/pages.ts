import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { count } from '../gateway/state/records/tally.ts'
import { launchBrowser, PHONE } from '../test/support/browser.ts'
import { linkFor, signIn } from '../test/support/device.ts'
import { MODEL } from '../test/support/engine.ts'
import { startHome } from '../test/support/home.ts'
import { rounded, timed } from './measure.ts'

const HOURS = 720
const REPLY =
  'Here is **the plan**, with a [link](https://example.com):\n\n- one\n- two\n\n```js\nconst a = 1\n```\n\n| a | b |\n|-|-|\n| 1 | 2 |\n\n'

/** A month of requests, five to a write, put straight into the gateway's storage. */
function fill(db: DatabaseSync, total: number) {
  db.exec('BEGIN; DELETE FROM request_batches; DELETE FROM tallies')
  const allTime = {}
  const insert = (table, key, value) => db.prepare(`INSERT INTO ${table} VALUES (?, ?)`).run(key, JSON.stringify(value))
  for (let back = 0; back < HOURS; back++) {
    const hour = Math.floor(Date.now() / 3_600_000) - back
    const tally = {}
    for (let n = 0; n < total / HOURS; n += 5) {
      const at = hour * 3_600_000 + n
      const record = (k) => ({
        at,
        userId: `u${(n + k) % 8}`,
        identity: 'u',
        api: 'chat',
        kind: 'chat',
        model: `m${k}`,
        route: 'local',
        reason: null,
        fault: null,
        firstTokenMs: (n * 97) % 5000,
        totalMs: 9000,
        promptTokens: 900,
        completionTokens: 200,
        cloudTokens: 0,
        repairs: ['type'],
      })
      const records = [0, 1, 2, 3, 4].map(record)
      for (const each of records) for (const sums of [tally, allTime]) count(sums, each)
      insert('request_batches', at, records)
    }
    insert('tallies', hour, tally)
  }
  insert('tallies', 0, allTime)
  db.exec('COMMIT')
}

export async function dashboard() {
  const home = await startHome()
  const db = new DatabaseSync(join(home.dataDir, 'hearthgate.db'))
  const rows = {}
  for (const total of [100_000, 1_000_000]) {
    fill(db, total)
    const ms = (path) => timed(9, () => home.admin.get(path).then((response) => response.text()))
    rows[`${total.toLocaleString('en')} records, ms`] = {
      "a day's charts": await ms('/admin/api/stats'),
      "a month's charts": await ms('/admin/api/stats?hours=720'),
      log: await ms('/admin/api/requests'),
      'log, nothing matching': await ms('/admin/api/requests?only=failed'),
      metrics: await ms('/metrics'),
    }
  }
  db.close()
  await home.stop()
  return rows
}

/** On a phone's screen, with the processor slowed four times. */
export async function webChat() {
  const home = await startHome()
  home.engine.fallback = REPLY
  const device = await signIn(home, home.user.id)
  let path = '/app/api/conversations'
  for (let position = 0; position < 500; position += 2) {
    const { conversation } = await device.json('POST', path, {
      action: 'ask',
      position,
      model: MODEL,
      homeOnly: true,
      text: `Question ${position}`,
    })
    path = `/app/api/conversations/${conversation.id}`
    const live = await device.watch(path)
    await live.until(({ update, events }) => update?.entries.at(-1).end || events?.at(-1).type === 'finish')
    live.close()
  }
  const browser = await launchBrowser()
  const page = await browser.newPage(PHONE)
  await page.goto(await linkFor(home, home.user.id))
  await page.getByRole('button', { name: 'Start chatting' }).click()
  await page.getByLabel('Message').waitFor()
  await (await page.context().newCDPSession(page)).send('Emulation.setCPUThrottlingRate', { rate: 4 })
  const openMs = await timed(3, () =>
    page.goto(`${home.url}/c/${path.split('/').at(-1)}`).then(() => page.waitForSelector('.markdown table')),
  )

  home.engine.on('Go on', (answer) => answer.pace(`${REPLY.repeat(12)}Finis`.match(/.{1,4}/gs), 15))
  await page.locator('textarea').fill('Go on')
  const frames = await page.evaluate(async () => {
    document.querySelector('[aria-label=Send]').click()
    const gaps = []
    for (
      let last = performance.now();
      !document.querySelector('.answer:last-child').textContent.includes('Finis');
      last += gaps.at(-1)
    )
      gaps.push((await new Promise(requestAnimationFrame)) - last)
    return gaps.sort((a, b) => a - b)
  })
  await Promise.all([browser.close(), home.stop()])
  const frame = (share) => rounded(frames[Math.floor(frames.length * share)])
  return { '500 messages': { 'ms to open': openMs, 'median frame ms': frame(0.5), '95th percentile': frame(0.95) } }
}
