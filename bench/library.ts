// A library of made-up text, whose words are as unevenly common as a real language's.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { EMBEDDER, MODEL } from '../test/support/engine.ts'
import { startHome } from '../test/support/home.ts'
import { waitFor } from '../test/support/wait.ts'
import { median, rounded, timed } from './measure.ts'
import { firstTokenMs } from './waiting.ts'

const PASSAGES_A_FILE = 50
const VOCABULARY = 200_000
const WIDTH = 768
const MS_A_PASSAGE = 0.3

const word = () => `w${Math.floor(VOCABULARY ** Math.random()).toString(36)}x`
const words = (count) => Array.from({ length: count }, word).join(' ')
const VECTORS = Array.from({ length: 4000 }, () =>
  Buffer.from(Float32Array.from({ length: WIDTH }, () => Math.random() - 0.5).buffer).toString('base64'),
)
const peakMb = (pid) =>
  Math.round(Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) * 1.024e-3)

async function withPassages(count: number) {
  const path = mkdtempSync(join(tmpdir(), 'hearthgate-bench-'))
  const daemon = { libraries: { family: { path, embedder: EMBEDDER } } }
  const home = await startHome({ engine: { oneGpu: true, record: false }, slots: 1, daemon })
  const member = await home.addUser('Ann', { tools: ['family'] })
  let embedded = 0
  home.engine.on(/w\w+x/, async (answer, { body: { input } }) => {
    embedded += input.length
    await sleep(MS_A_PASSAGE * input.length)
    answer.json({
      data: input.map((_, index) => ({ index, embedding: VECTORS[Math.floor(Math.random() * VECTORS.length)] })),
    })
  })
  const quiet = await timed(9, () => firstTokenMs(member, MODEL))
  const files = count / PASSAGES_A_FILE
  for (let n = 0; n < files; n++)
    writeFileSync(join(path, `${n}.txt`), Array.from({ length: PASSAGES_A_FILE }, () => words(130)).join('\n\n'))
  const isIndexed = () =>
    member.json('GET', '/v1/libraries').then(({ data: [now] }) => now.files === files && !now.pending)

  const began = performance.now()
  const waits = []
  while (!(await isIndexed())) waits.push((await sleep(500).then(() => firstTokenMs(member, MODEL))) - quiet)
  const indexingMs = performance.now() - began
  const searches = []
  for (let n = 0; n < 100; n++)
    searches.push(
      await timed(1, () => member.json('POST', '/v1/libraries/family/search', { query: words(3 + (n % 20)) })),
    )
  const peak = peakMb(home.daemon.pid)
  const before = embedded
  const restartMs = await timed(1, () => home.daemon.restart().then(() => waitFor('the index', isIndexed)))
  await sleep(1500)
  await home.stop()
  rmSync(path, { recursive: true })
  return {
    'indexing s': rounded(indexingMs / 1000),
    'chat wait ms': rounded(median(waits)),
    'worst wait ms': rounded(Math.max(...waits)),
    'search ms': median(searches),
    'worst search ms': Math.max(...searches),
    'peak MB': peak,
    'restart ms': restartMs,
    'embedded again': embedded - before,
  }
}

export const library = async () => ({
  '10,000 passages': await withPassages(10_000),
  '100,000 passages': await withPassages(100_000),
})
