import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Home } from './home.ts'
import { ROOT } from './part.ts'
import { waitFor } from './wait.ts'

const command = process.execPath
export const officialServer = (name: string) => `${ROOT}node_modules/@modelcontextprotocol/server-${name}/dist/index.js`

/** A scratch folder, and the config of tool servers that work in it. */
export function toolFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'hearthgate-tools-')))
  mkdirSync(join(folder, 'out'))
  const log = join(folder, 'calls.log')
  return {
    folder,
    files: { command, args: [officialServer('filesystem'), folder], roots: [folder] },
    office: { command, args: [`${ROOT}test/support/tool-server.ts`], roots: [folder] },
    calls: () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []),
    forget: () => rmSync(log, { force: true }),
    remove: () => rmSync(folder, { recursive: true, force: true }),
  }
}

export const toolServersUp = (home: Home, count: number) =>
  waitFor(
    'the tool servers',
    async () =>
      (await home.admin.json('GET', '/admin/api/status?probe=1')).toolServers.filter(({ online }) => online).length ===
      count,
    60_000,
  )
