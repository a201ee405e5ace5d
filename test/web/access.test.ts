// SCREENSHOTS=folder also keeps a picture of each screen, in each look.
import axe from 'axe-core'
import { afterAll, expect, test } from 'vitest'
import { NARROW_PHONE } from '../support/browser.ts'
import { useHome } from '../support/each-runtime.ts'
import { toolFolder, toolServersUp } from '../support/tool-servers.ts'
import { SCREENS_CONFIG, screens } from './screens.ts'
import { visitorsOf } from './visitors.ts'

const shop = toolFolder()
const home = useHome({ cloud: true, config: SCREENS_CONFIG, daemon: { mcpServers: { files: shop.files } } })
afterAll(shop.remove)
const { member } = visitorsOf(home)

const { SCREENSHOTS } = process.env
const DEVICES = { phone: NARROW_PHONE, desktop: {} }
const ALL_LOOKS = ['phone', 'desktop'].flatMap((device) =>
  ['light', 'dark'].flatMap((scheme) => ['en-GB', 'ja-JP'].map((locale) => [device, scheme, locale])),
)

test.each(SCREENSHOTS ? ALL_LOOKS : [ALL_LOOKS[0], ALL_LOOKS.at(-1)])(
  'axe finds nothing serious, and nothing is too wide: %s, %s, %s',
  { timeout: 120_000 },
  async (device, colorScheme, locale) => {
    await toolServersUp(home(), 1)
    const look = `${device}-${colorScheme}-${locale}`
    const owner = await member(look, { owner: true }, { ...DEVICES[device], colorScheme, locale })
    const { page } = owner
    const found = []
    for await (const screen of screens(home(), owner)) {
      if (SCREENSHOTS) await page.screenshot({ path: `${SCREENSHOTS}/${look}-${screen}.png`, scale: 'css' })
      const { violations } = await page.evaluate(`${axe.source}; axe.run({ resultTypes: ['violations'] })`)
      for (const { id, impact, nodes } of violations)
        if (['serious', 'critical'].includes(impact)) found.push(`${screen}: ${id} in ${nodes[0].html.slice(0, 120)}`)
      if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth))
        found.push(`${screen} is too wide`)
    }
    expect(found).toEqual([])
  },
)

test('a chat can be held by keyboard alone', { timeout: 60_000 }, async () => {
  const { page, texts, ended, sees } = await member('Typist')
  const { keyboard } = page
  async function tabTo(name) {
    const focused = () =>
      page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent.trim())
    for (let presses = 0; (await focused()) !== name; presses++) {
      expect(presses, name).toBeLessThan(40)
      await keyboard.press('Tab')
    }
  }
  const use = (name) => tabTo(name).then(() => keyboard.press('Enter'))
  home().engine.on('Hi', 'One', 'Two')
  await tabTo('Message')
  await keyboard.type('Hi\n')
  await ended()
  await use('Try again')
  await sees('Two')
  await ended()
  await use('Earlier version')
  await expect.poll(texts).toEqual(['Hi', 'One'])
  expect(await page.evaluate(() => document.activeElement.ariaLabel)).toBe('Earlier version')
  await use('Rename, export or delete')
  await tabTo('Title')
  await keyboard.type('By keys\n')
  await page.getByRole('link', { name: 'By keys' }).waitFor()
  await use('Settings')
  await sees('Standing instructions')
})
