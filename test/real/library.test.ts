import { afterAll, expect, test } from 'vitest'
import { homeWithLibrary, sample } from '../libraries/shelf.ts'
import { streamed, WITH_EVENTS } from '../support/client.ts'
import { startRealOllama } from './engines.ts'

const ollama = await startRealOllama()
afterAll(() => ollama.stop())

const NOTES = {
  'pipes.txt': 'Mr Okafor repairs leaking pipes and blocked drains.',
  'network.txt': 'The wireless network is called Birchwood, and its key is kettle-93-moss.',
  'lisbon.txt': 'Our flight to Lisbon leaves at 07:40 from gate 12.',
}

test('an embedder that nobody named finds other words, and page 40 is answered with its source in one round', async () => {
  const { member, state, found } = await homeWithLibrary(
    { ...NOTES, 'manual.pdf': sample('manual.pdf') },
    {
      assistant: { model: ollama.chat.name, temperature: 0, maxTokens: 60 },
      daemonOf: () => ({ engines: [{ url: ollama.url }], context: 4096 }),
    },
  )
  await expect.poll(state, { timeout: 120_000 }).toMatchObject({ files: 4, pending: 0 })
  expect(await found('Which plumber should we phone?')).toContain('pipes.txt')
  expect(await found('wifi password')).toContain('network.txt')
  const { text, statuses, report } = await streamed(member, 'What is the reset code for the frost guard?', { model: 'archivist' }, WITH_EVENTS)
  expect(text).toContain('7314')
  expect(report.sources[0]).toMatchObject({ path: 'manual.pdf', page: 40 })
  expect(statuses.filter(({ state, result }) => state === 'tool' && result)).toHaveLength(1)
})
