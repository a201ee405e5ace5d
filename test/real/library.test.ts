import { afterAll, expect, test } from 'vitest'
import { homeWithLibrary, sample } from '../libraries/shelf.ts'
import { streamed } from '../support/client.ts'
import { startRealOllama } from './engines.ts'

const ollama = await startRealOllama()
afterAll(() => ollama.stop())

const NOTES = {
  'pipes.txt': 'Mr Okafor repairs leaking pipes and blocked drains.',
  'network.txt': 'The wireless network is called Birchwood, and its key is kettle-93-moss.',
  'lisbon.txt': 'Our flight to Lisbon leaves at 07:40 from gate 12.',
}

test('an embedder that nobody named finds other words, and page 40 of a PDF is answered with its source', async () => {
  const { member, state, found } = await homeWithLibrary(
    { ...NOTES, 'manual.pdf': sample('manual.pdf') },
    {
      daemonOf: () => ({ engines: [{ url: ollama.url }], context: 4096 }),
    },
  )
  await expect.poll(state, { timeout: 120_000 }).toMatchObject({ files: 4, pending: 0 })
  expect(await found('Which plumber should we phone?')).toContain('pipes.txt')
  expect(await found('wifi password')).toContain('network.txt')

  // A model this small only repeats a tool call that it is shown, so it gets the manual as an attachment.
  const file = { filename: 'manual.pdf', file_data: sample('manual.pdf').toString('base64') }
  const content = [
    { type: 'file', file },
    { type: 'text', text: 'What is the reset code for the frost guard?' },
  ]
  const { text, report } = await streamed(member, '', {
    model: ollama.chat.name,
    temperature: 0,
    max_tokens: 60,
    messages: [{ role: 'user', content }],
  })
  expect(text).toContain('7314')
  expect(report.sources).toContainEqual(expect.objectContaining({ path: 'manual.pdf', page: 40 }))
})
