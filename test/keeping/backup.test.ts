import { once } from 'node:events'
import { mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { openSqlite } from '../../gateway/runtime/node/sqlite.ts'
import { restore } from '../../gateway/state/backup/restore.ts'
import { snapshot } from '../../gateway/state/backup/snapshot.ts'
import { Conversations } from '../../gateway/state/conversations.ts'
import { People } from '../../gateway/state/people.ts'
import { openDatabase } from '../../gateway/state/store/database.ts'
import { signIn } from '../support/device.ts'
import { onEachRuntime } from '../support/each-runtime.ts'
import { MODEL } from '../support/engine.ts'
import { BIN, run } from '../support/part.ts'
import { addQuestions, ENDLESS_ROOM, newConversation } from '../support/room.ts'
import { waitFor } from '../support/wait.ts'

const AWKWARD = ['\u2028', '\u2029', '\u0085', '\r', '\n', '\0', '"', '\\', '\ufeff', '\ud83d', '😀', '{"end":{}}']
const anyText = fc
  .array(fc.oneof(fc.constantFrom(...AWKWARD), fc.string({ unit: 'binary' })), { maxLength: 12 })
  .map((parts) => parts.join(''))

async function householdWith(texts) {
  const db = await openDatabase(openSqlite(':memory:'))
  const conversations = new Conversations(db, ENDLESS_ROOM, () => 1e9)
  const person = new People(db).create({ name: 'ada' })
  const made = newConversation(texts[0].toWellFormed())
  conversations.create(person.id, made)
  addQuestions(conversations, made.id, texts)
  const [info, entries] = [conversations.get(person.id, made.id), conversations.thread(made.id).shown]
  const file = [...snapshot(db)].map((line) => `${JSON.stringify(line)}\n`).join('')
  return { person, info, entries, file }
}

function* cutInto(text, sizes) {
  for (let at = 0, n = 0; at < text.length; at += sizes[n++ % sizes.length])
    yield text.slice(at, at + sizes[n % sizes.length])
}

test('any text comes back from a backup as it was, however the file is cut into pieces', async () => {
  const db = await openDatabase(openSqlite(':memory:'))
  const restored = new Conversations(db, ENDLESS_ROOM, () => 1e9)
  const sizes = fc.array(fc.integer({ min: 1, max: 200 }), { minLength: 1 })
  await fc.assert(
    fc.asyncProperty(fc.array(anyText, { minLength: 1, maxLength: 5 }), sizes, async (texts, sizes) => {
      const { person, info, entries, file } = await householdWith(texts)
      restore(db, ENDLESS_ROOM, cutInto(file, sizes), [])
      expect([restored.get(person.id, info.id), restored.thread(info.id).shown]).toEqual([info, entries])
    }),
    { seed: 13, numRuns: 150 },
  )
})

test('a backup that is cut anywhere changes nothing', async () => {
  const db = await openDatabase(openSqlite(':memory:'))
  const [kept, other] = [await householdWith(['kept']), await householdWith(AWKWARD)]
  restore(db, ENDLESS_ROOM, [kept.file], [])
  for (let length = 0; length < other.file.length - 1; length += 7)
    expect(() => restore(db, ENDLESS_ROOM, [other.file.slice(0, length)], [])).toThrow('Nothing was changed')
  expect(new Conversations(db, ENDLESS_ROOM, () => 1e9).thread(kept.info.id).shown).toEqual(kept.entries)
})

test('`backup` leaves no file, and says so, if what it was sent would not restore', async () => {
  const { file } = await householdWith(['lost on the way'])
  const damaged = file.replace(/^.*"table":"entries".*\n/m, '')
  const gateway = createServer((_, response) => response.end(damaged)).listen(0, '127.0.0.1')
  const folder = mkdtempSync(join(tmpdir(), 'hearthgate-test-'))
  onTestFinished(() => {
    gateway.close()
    rmSync(folder, { recursive: true })
  })
  await once(gateway, 'listening')
  const env = { HOME: folder, HEARTHGATE_URL: `http://127.0.0.1:${gateway.address().port}`, HEARTHGATE_ADMIN_KEY: 'k' }
  const { code, stderr } = await run({ command: [process.execPath, BIN, 'backup', 'out.gz'], cwd: folder, env })
  expect([code, stderr]).toEqual([1, expect.stringMatching(/no backup was made.*rows of entries are lost/)])
  expect(readdirSync(folder).filter((name) => name.startsWith('out'))).toEqual([])
})

onEachRuntime({}, (home) => {
  test('awkward characters come back through `backup` and `restore`', async () => {
    const device = await signIn(home(), home().user.id)
    const text = `Pasted ${AWKWARD.join('')} text`
    const asked = await device.json('POST', '/app/api/conversations', {
      action: 'ask',
      position: 0,
      model: MODEL,
      text,
    })
    const path = `/app/api/conversations/${asked.conversation.id}`
    const before = await waitFor('the answer', () => device.json('GET', path).then((all) => all.entries[1].end && all))
    expect(before.entries[0].text).toBe(text)
    const file = join(home().folder, 'backup.gz')
    expect(await home().cli(['backup', file])).toMatchObject({ code: 0 })
    await device.json('DELETE', path)
    expect(await home().cli(['restore', file, '--yes'])).toMatchObject({ code: 0 })
    expect(await device.json('GET', path)).toEqual(before)
  })
})
