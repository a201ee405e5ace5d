import { mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { EMBEDDER, MODEL } from '../support/engine.ts'
import { waitFor } from '../support/wait.ts'
import { homeWithLibrary, sample } from './shelf.ts'

const SOON = { timeout: 20_000 }
const notes = (count) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`${n}.txt`, `Note number ${n}.`]))
const embedded = ({ engine }) => engine.requests.flatMap(({ kind, body }) => (kind === 'embed' ? body.input : []))

/** Gives each text the direction of the first topic that it touches. */
const byTopic =
  (topics) =>
  (answer, { body }) => {
    const vectorOf = (text) => topics.map((topic) => (topic.test(text) ? 1 : -0.1))
    answer.json({ data: body.input.map((text, index) => ({ index, embedding: vectorOf(text) })) })
  }

test('words are found with no embedder, in any script and deep inside a file', async () => {
  const { indexed, found, search } = await homeWithLibrary({
    'house/contacts.md': `# Contacts\n\n${'Nothing of note happened today. '.repeat(230)}\n\nOur plumber is Mr Okafor.`,
    '連絡.txt': '水道工事は田中さんに頼んでください。猫は月曜日に病院へ行きます。',
    'ko.txt': '보일러는 겨울마다 점검을 받습니다.',
    'zh.txt': '奶奶的生日是三月八日。',
    'de.txt': 'Die Müllabfuhr kommt dienstags.',
    'Manual.PDF': sample('manual.pdf'),
  })
  expect(await indexed()).toMatchObject({ files: 6, skipped: 0 })
  expect((await search('Who are the PLUMBERS?'))[0].text).toContain('Mr Okafor')
  const wanted = {
    '水道の工事は誰？': '連絡.txt',
    猫: '連絡.txt',
    '보일러 점검': 'ko.txt',
    生日是哪天: 'zh.txt',
    mullabfuhr: 'de.txt',
  }
  for (const [query, path] of Object.entries(wanted)) expect((await found(query))[0]).toBe(path)
  expect((await search('reset code for the frost guard'))[0]).toMatchObject({ path: 'Manual.PDF', page: 40 })
  expect(await found('"zzz* qq:( ^ -')).toEqual([])
})

test('it follows changes, and leaves out hidden files and links', async () => {
  const { home, path, put, indexed, found, state } = await homeWithLibrary({
    'a.txt': 'walrus',
    '.env.txt': 'secret',
    '.git/x.txt': 'secret',
    'scan.pdf': sample('scan.pdf'),
    'photo.jpg': 'secret',
  })
  writeFileSync(join(home.folder, 'outside.txt'), 'secret')
  symlinkSync(join(home.folder, 'outside.txt'), join(path, 'link.txt'))
  symlinkSync(home.folder, join(path, 'linked'))
  put('new/deep/b.txt', 'narwhal')
  put('a.txt', 'otters')
  await expect.poll(() => found('narwhal otters walrus secret'), SOON).toHaveLength(2)
  await expect.poll(state, SOON).toMatchObject({ files: 2, pending: 0, skipped: 4 })
  expect(await found('walrus secret')).toEqual([])
  expect((await home.cli(['status'])).stdout).toMatch(/2 of 2 files indexed, 4 skipped[\s\S]*scan\.pdf +It is a scan/)

  renameSync(join(path, 'new'), join(path, 'old'))
  rmSync(join(path, 'a.txt'))
  await expect.poll(() => found('narwhal otters'), SOON).toEqual(['old/deep/b.txt'])
  await home.daemon.kill()
  rmSync(join(path, 'old'), { recursive: true })
  await home.daemon.start()
  await indexed()
  expect(await found('narwhal')).toEqual([])
})

test('a folder that is gone is named as the cause, and its index is there when it comes back', async () => {
  const { home, member, path, indexed, found } = await homeWithLibrary(notes(1), { library: { embedder: EMBEDDER } })
  await indexed()
  await home.daemon.kill()
  renameSync(path, `${path}-away`)
  await home.daemon.start()
  const refusal = await member.post('/v1/libraries/family/search', { query: 'note' })
  expect([refusal.status, (await refusal.json()).error.message]).toEqual([
    503,
    expect.stringMatching(/folder can't be read \(ENOENT/),
  ])
  mkdirSync(path)
  const { choices, hearthgate } = await (await member.chat('Notes?', { model: 'archivist' })).json()
  expect([choices[0].message.content, hearthgate.unsearched]).toEqual([
    'ok\n\n[hearthgate] `family` could not be searched.',
    ['family'],
  ])
  await expect.poll(async () => (await home.cli(['status'])).stdout, SOON).toContain('an empty one has taken its place')
  renameSync(`${path}-away`, path)
  await indexed()
  expect(await found('note')).toEqual(['0.txt'])
  expect(embedded(home).filter((text) => text.includes('number'))).toHaveLength(1)
})

test.runIf(process.platform === 'linux')('names that are not UTF-8 are skipped, and stop nothing else', async () => {
  const { home, path, put, found } = await homeWithLibrary({})
  for (const name of ['M\xfcller.txt', 'M\xf6ller.txt']) writeFileSync(Buffer.from(join(path, name), 'latin1'), 'x')
  put('a.txt', 'walrus')
  await expect.poll(() => found('walrus'), SOON).toEqual(['a.txt'])
  await expect.poll(async () => (await home.cli(['status'])).stdout, SOON).toContain('Its name is not UTF-8')
})

test('after a kill it goes on, and a restart embeds nothing again', async () => {
  const { home, put, indexed, found } = await homeWithLibrary({}, { library: { embedder: EMBEDDER } })
  home.engine.on('Note', (_, { body }) => sleep(10 * body.input.length))
  for (const [name, text] of Object.entries(notes(200))) put(name, text)
  await waitFor('some vectors', () => embedded(home).length > 40)
  await home.daemon.kill()
  await home.daemon.start()
  expect((await indexed()).files).toBe(200)
  expect(new Set(embedded(home)).size).toBe(200)
  expect(embedded(home).length).toBeLessThan(230)
  home.engine.reset()
  await home.daemon.restart()
  await indexed()
  expect(embedded(home)).toEqual([])
  expect((await found('number 137'))[0]).toBe('137.txt')
})

test('vectors find other words, with the prefixes that the model wants, and never mix with those of another', async () => {
  const engine = { models: [MODEL, 'nomic-embed-text', 'other'] }
  const library = { embedder: 'Nomic-Embed-Text:latest' }
  const { home, put, indexed, found, state } = await homeWithLibrary({}, { engine, library })
  home.engine.on(/./, byTopic([/tap|plumber/, /cake|baker/]))
  put('a.txt', 'The plumber is Okafor.')
  put('b.txt', 'The baker is Lund.')
  await expect.poll(state, SOON).toMatchObject({ files: 2, pending: 0 })
  expect((await found('dripping tap'))[0]).toBe('a.txt')
  expect(embedded(home)).toEqual(
    expect.arrayContaining(['search_document: The baker is Lund.', 'search_query: dripping tap']),
  )

  home.engine.on(/./, byTopic([/cake|baker/, /tap|plumber/]))
  writeFileSync(home.host.configFile, readFileSync(home.host.configFile, 'utf8').replace(library.embedder, 'other'))
  await home.daemon.restart()
  await indexed()
  expect((await found('dripping tap'))[0]).toBe('a.txt')
})

test('one text that the embedder refuses holds up nothing, and a broken embedder leaves the words', async () => {
  const { home, put, state, found } = await homeWithLibrary({}, { library: { embedder: EMBEDDER } })
  home.engine.on('poison', (answer) => answer.refuse(500))
  for (const [name, text] of Object.entries({ ...notes(5), '2b.txt': 'poison' })) put(name, text)
  await expect.poll(state, SOON).toMatchObject({ files: 6, pending: 0 })
  home.engine.on(/./, (answer) => answer.refuse(500))
  put('late.txt', 'walrus')
  await expect.poll(() => found('walrus poison'), SOON).toHaveLength(2)
  await expect.poll(async () => (await home.cli(['status'])).stdout, SOON).toContain('gives no vectors')
})

test('indexing stands still while a chat runs', async () => {
  const { home, put, indexed } = await homeWithLibrary({}, { library: { embedder: EMBEDDER } })
  home.engine.on('Note', (_, { body }) => sleep(10 * body.input.length))
  for (const [name, text] of Object.entries(notes(150))) put(name, text)
  await waitFor('some vectors', () => embedded(home).length > 10)
  let during: number
  home.engine.on('Hello', async () => {
    await sleep(100)
    const before = embedded(home).length
    await sleep(700)
    during = embedded(home).length - before
    return 'Hi'
  })
  expect([await home.user.ask('Hello'), during]).toEqual(['Hi', 0])
  await indexed()
})
