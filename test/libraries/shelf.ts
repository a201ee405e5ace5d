import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { onTestFinished } from 'vitest'
import { MODEL } from '../support/engine.ts'
import { startHome } from '../support/home.ts'
import { ROOT } from '../support/part.ts'
import { waitFor } from '../support/wait.ts'

export const sample = (name: string) => readFileSync(`${ROOT}test/documents/files/${name}`)

/** A home with the library `family` of these files, an assistant that has it, and a member who may use both. */
export async function homeWithLibrary(
  files,
  { library = {}, assistant = {}, daemonOf = (_) => ({}), ...options } = {},
) {
  const path = realpathSync(mkdtempSync(join(tmpdir(), 'hearthgate-library-')))
  const put = (name, content) => {
    mkdirSync(dirname(join(path, name)), { recursive: true })
    writeFileSync(join(path, name), content)
  }
  for (const [name, content] of Object.entries(files)) put(name, content)
  const home = await startHome({
    ...options,
    config: { assistants: { archivist: { model: MODEL, tools: ['family'], ...assistant } }, ...options.config },
    daemon: { libraries: { family: { path, ...library } }, ...daemonOf(path) },
  })
  onTestFinished(() => home.stop().then(() => rmSync(path, { recursive: true, force: true })))
  const member = await home.addUser('Ann', { tools: ['family', 'files'] })
  const state = async () => (await member.json('GET', '/v1/libraries')).data[0]
  const indexed = () => waitFor('the index', () => state().then((now) => now.online && !now.pending && now))
  const search = async (query, limit = 3) =>
    (await member.json('POST', '/v1/libraries/family/search', { query, limit })).data
  const found = async (query) => (await search(query)).map((each) => each.path)
  return { home, member, path, put, state, indexed, search, found }
}
