import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { PersonalServers } from '../../daemon/tools/personal-servers.ts'
import { daemonToolKeys } from '../../shared/config/tools.ts'
import { toolFolder } from '../support/tool-servers.ts'
import { waitFor } from '../support/wait.ts'

test('at most 16 copies of a server run, and the longest unused one makes way', { timeout: 90_000 }, async () => {
  const shop = toolFolder()
  const { office } = daemonToolKeys.mcpServers.parse({ office: { ...shop.office, cwd: join(shop.folder, '{person}') } })
  const servers = new PersonalServers('office', office, () => {})
  onTestFinished(() => servers.close().then(shop.remove))
  const call = (n) => {
    const request = { server: 'office', tool: 'write_cell', arguments: '{"cell":"A1"}', maxChars: 99 }
    return servers.call({ ...request, person: `user_${n}` }, new AbortController().signal)
  }
  function isRunning(n) {
    try {
      return process.kill(Number(readFileSync(join(shop.folder, `user_${n}/pid`), 'utf8')), 0)
    } catch {
      return false
    }
  }

  for (let n = 0; n < 16; n++) expect((await call(n)).text).toBe('1')
  expect((await call(0)).text).toBe('2')
  await call(16)
  await waitFor('one to stop', () => !isRunning(1))
  expect([0, 2, 16].map(isRunning)).toEqual([true, true, true])
})
