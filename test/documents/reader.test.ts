import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { getPriority, tmpdir } from 'node:os'
import { join } from 'node:path'
import { deflateSync } from 'node:zlib'
import { build } from 'esbuild'
import { expect, onTestFinished, test, vi } from 'vitest'
import { DocumentReader } from '../../daemon/documents/index.ts'
import { file, never, pdfWith, pdfWithNamedMap, refusal, textOf } from './support.ts'

vi.mock('node:child_process', { spy: true })

const INDEX = new URL('../../daemon/documents/index.ts', import.meta.url)
const hello = Buffer.from('hello')
/** The parser's time grows with the square of the depth, so this takes minutes. */
const ENDLESS = { tag: '<b>', count: 2e6 }
const endless = Buffer.from(ENDLESS.tag.repeat(ENDLESS.count))

function start(limits?: ConstructorParameters<typeof DocumentReader>[0]) {
  vi.mocked(spawn).mockClear()
  const reader = new DocumentReader(limits)
  onTestFinished(() => reader.close())
  const children = () => vi.mocked(spawn).mock.results.map(({ value }) => value)
  return { reader, children, greet: async () => textOf(await reader.read('a.txt', hello, never)) }
}

test('one process of low priority reads files in order, ends when idle, and comes back', async () => {
  const { reader, children, greet } = start({ idleMs: 200 })
  expect(children()).toHaveLength(0)
  const order: string[] = []
  const files = Object.entries({ 'a.pdf': file('letter.pdf'), 'b.docx': hello, 'c.txt': hello })
  await Promise.allSettled(
    files.map(([name, bytes]) => reader.read(name, bytes, never).finally(() => order.push(name))),
  )
  expect(order).toEqual(['a.pdf', 'b.docx', 'c.txt'])
  expect(children()).toHaveLength(1)
  expect(getPriority(children()[0].pid)).toBeGreaterThan(0)
  await once(children()[0], 'exit')
  expect(await greet()).toBe('hello')
})

test('a file that takes too long is stopped, and the next is read', async () => {
  const { reader, greet } = start({ timeMs: 3000 })
  await expect(reader.read('a.html', endless, never)).rejects.toMatchObject(refusal('took too long'))
  expect(await greet()).toBe('hello')
})

test('memory is capped both outside the heap and in it', async () => {
  const { reader, greet } = start({ memoryBytes: 250e6 })
  const bomb = pdfWith(deflateSync(Buffer.alloc(300e6, ' '), { level: 1 }), { stream: '/Filter/FlateDecode' })
  await expect(reader.read('a.pdf', bomb, never)).rejects.toMatchObject(refusal('too much memory'))
  const cells = Buffer.from(`<table>${'<tr><td></td></tr>'.repeat(2e6)}`)
  await expect(reader.read('a.html', cells, never)).rejects.toMatchObject(refusal('too much memory'))
  expect(await greet()).toBe('hello')
})

test('an abort rejects at once, and ends the process only if its file was being read', async () => {
  const { reader, children, greet } = start()
  const [first, second] = [new AbortController(), new AbortController()]
  const running = reader.read('a.html', endless, first.signal)
  const waiting = reader.read('b.html', endless, second.signal)
  const next = greet()
  second.abort('second')
  await expect(waiting).rejects.toBe('second')
  expect(children()[0].killed).toBe(false)
  first.abort('first')
  await expect(running).rejects.toBe('first')
  expect(children()[0].killed).toBe(true)
  expect(await next).toBe('hello')
  await expect(reader.read('a.txt', hello, first.signal)).rejects.toBe('first')
})

test('closing fails what is under way, what waits and what comes later', async () => {
  const { reader, children, greet } = start()
  const reads = [reader.read('a.html', endless, never), greet()]
  reader.close()
  const results = await Promise.allSettled([...reads, greet()])
  expect(results).toMatchObject(Array(3).fill({ reason: { code: 'cancelled' } }))
  expect(children()).toMatchObject([{ killed: true }])
})

test("a process that can't start, or that somebody kills, is not the file's fault", async () => {
  const { reader, children, greet } = start()
  const { execPath } = process
  process.execPath = join(tmpdir(), 'no-such-node')
  const unstarted = greet()
  process.execPath = execPath
  await expect(unstarted).rejects.toMatchObject({ code: 'internal' })
  expect(await greet()).toBe('hello')
  const killed = reader.read('a.html', endless, never)
  children()[1].kill('SIGKILL')
  await expect(killed).rejects.toMatchObject({ code: 'internal' })
  expect(await greet()).toBe('hello')
})

test.runIf(process.platform === 'linux')('a busy process ends when the daemon is killed', async () => {
  const script = `
    const reader = new (await import('${INDEX}')).DocumentReader()
    const read = (text) => reader.read('a.html', Buffer.from(text), new AbortController().signal)
    await read('hello')
    read('${ENDLESS.tag}'.repeat(${ENDLESS.count}))
    setTimeout(() => console.log('busy'), 500)`
  const daemon = spawn(process.execPath, ['--input-type=module', '-e', script])
  await once(daemon.stdout, 'data')
  const child = Number(readFileSync(`/proc/${daemon.pid}/task/${daemon.pid}/children`, 'utf8'))
  // One that has ended has no open files, even before it is reaped.
  const openFiles = () => {
    try {
      return readdirSync(`/proc/${child}/fd`).length
    } catch {
      return 0
    }
  }
  expect(openFiles()).toBeGreaterThan(0)
  daemon.kill('SIGKILL')
  await expect.poll(openFiles, { timeout: 5000 }).toBe(0)
})

test('the daemon imports no parser, and the built reader needs no node_modules', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'hearthgate-documents-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  cpSync('dist/node', folder, { recursive: true })
  writeFileSync(join(folder, 'package.json'), '{"type":"module"}')
  const { metafile } = await build({
    entryPoints: ['daemon/documents/index.ts'],
    outdir: folder,
    bundle: true,
    format: 'esm',
    platform: 'node',
    metafile: true,
  })
  expect(Object.keys(metafile.inputs).filter((path) => /node_modules\/(?!zod)/.test(path))).toEqual([])

  cpSync(new URL('files', import.meta.url), folder, { recursive: true })
  writeFileSync(join(folder, 'named.pdf'), pdfWithNamedMap)
  const script = `
    import { readFileSync } from 'node:fs'
    const reader = new (await import('./index.js')).DocumentReader()
    for (const name of ['named.pdf', 'letter.docx', 'budget.xlsx', 'talk.pptx'])
      console.log((await reader.read(name, readFileSync(name), new AbortController().signal)).sections.at(-1).text.split('\\n')[0])`
  const output = execFileSync(process.execPath, ['--input-type=module', '-e', script], { cwd: folder })
  expect(String(output)).toBe('日本語\n## Costs\n# 家計簿\n# まとめ\n')
})
