import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { Client } from '../support/client.ts'
import { useHome } from '../support/each-runtime.ts'
import { MODEL } from '../support/engine.ts'
import { ROOT } from '../support/part.ts'
import { officialServer, toolServersUp } from '../support/tool-servers.ts'

// The example as it is shipped, but for the model and the download.
const { daemon, ...config } = parse(readFileSync(`${ROOT}examples/private-memory.yaml`, 'utf8'))
config.assistants.companion.model = MODEL
Object.assign(daemon.mcpServers.memory, { command: process.execPath, args: [officialServer('memory')] })
const home = useHome({ config, daemon })

async function use(person, tool, input, headers = {}) {
  home().engine.on('notes', (answer) => answer.call(tool, input), 'Done.')
  await (await person.chat('notes', { model: 'companion' }, { headers })).text()
  return home().engine.seen('notes').at(-1).body.messages.at(-1).content
}
const remember = (person, note, headers?) =>
  use(person, 'create_entities', { entities: [{ name: 'me', entityType: 'person', observations: [note] }] }, headers)
const recall = (person, headers?) => use(person, 'read_graph', {}, headers)
const member = (name) => home().addUser(name, { tools: ['memory'] })

test("a child's chat can't read a parent's note, also after a restart", async () => {
  await toolServersUp(home(), 1)
  const [parent, child] = [await member('parent'), await member('child')]
  await remember(parent, 'the present is a bicycle')
  expect(await recall(child)).not.toContain('bicycle')
  await home().daemon.restart()
  await toolServersUp(home(), 1)
  expect([await recall(parent), await recall(child)]).toEqual([
    expect.stringContaining('bicycle'),
    expect.stringMatching(/"entities": \[\]/),
  ])
})

test('end users behind one trusted key are kept apart too, whatever they are called', async () => {
  const { id } = await member('webui')
  const { key } = await home().admin.json('POST', `/admin/api/users/${id}/keys`, { name: 'app', trusted: true })
  const app = new Client(home().url, key)
  const as = (name) => ({ 'x-hearthgate-user': name })
  await remember(app, 'likes plums', as('..'))
  expect(await recall(app, as('..'))).toContain('plums')
  for (const other of [as('.'), {}]) expect(await recall(app, other)).not.toContain('plums')
  const folders = readdirSync(join(home().folder, '.hearthgate/memory'))
  expect(folders.filter((name) => name.startsWith(id))).toHaveLength(3)
})
