import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { chromium } from 'playwright-core'
import { ROOT } from './part.ts'

const USUAL = [
  '/usr/bin/chromium',
  '/usr/bin/google-chrome',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
]

export const PHONE = { viewport: { width: 390, height: 780 }, isMobile: true, hasTouch: true, deviceScaleFactor: 2 }
export const NARROW_PHONE = { ...PHONE, viewport: { width: 360, height: 740 } }

/** The machine's own Chromium, or else one from Playwright or, for root on Debian, from apt. */
export function launchBrowser() {
  const find = () =>
    [process.env.CHROMIUM, ...USUAL, chromium.executablePath()].find((path) => path && existsSync(path))
  const install = (program: string, ...args: string[]) =>
    spawnSync(program, args, { stdio: ['ignore', 2, 2] }).status === 0
  if (!find() && process.getuid?.() === 0 && install('apt-get', 'update', '-qq'))
    install('apt-get', 'install', '-qqy', 'chromium')
  if (!find()) install(process.execPath, `${ROOT}node_modules/playwright-core/cli.js`, 'install', 'chromium')
  if (!find()) throw new Error('No Chromium was found, and none could be installed. Set CHROMIUM to its path.')
  return chromium.launch({ executablePath: find() })
}
