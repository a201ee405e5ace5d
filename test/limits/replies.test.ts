import { expect, test } from 'vitest'
import { EmbedJob } from '../../gateway/policies/queue/embed-job.ts'
import { Slicer } from '../../gateway/policies/queue/slicer.ts'
import { guarded, native } from '../guard/harness.ts'
import { fault } from './household.ts'

test('the guard asks again twice, and then gives 422', async () => {
  const [bad, good] = [native('book_table', { seats: 4 }), native('book_table', { place: 'Lune' })]
  expect((await guarded([bad, bad, good])).calls).toEqual([['book_table', { place: 'Lune' }]])
  await expect(guarded([bad, bad, bad, good])).rejects.toEqual(fault(422, 'place'))
})

test('a reply may have 128 calls', async () => {
  const call = (_, n) => ({ name: 'book_table', arguments: JSON.stringify({ place: 'Lune', seats: n + 1 }) })
  const reply = (length) => guarded([{ calls: Array.from({ length }, call), reason: 'tool_calls' }])
  expect((await reply(128)).calls).toHaveLength(128)
  await expect(reply(129)).rejects.toEqual(fault(422, 'more than 128 calls'))
})

test('embeddings may have 3,145,728 numbers', async () => {
  const vector = new Float32Array(3072)
  const slicer = new Slicer({
    control() {},
    embed: async ({ inputs }) => ({ vectors: inputs.map(() => vector), tokens: inputs.length, ms: 1 }),
  })
  async function embed(count) {
    const job = new EmbedJob('ann', { model: 'm', inputs: Array(count).fill('a') })
    await slicer.run(job, new AbortController().signal)
    return job.vectors.reduce((sum, { length }) => sum + length, 0)
  }
  await expect(embed(1025)).rejects.toEqual(fault(413, 'at most 1024 inputs'))
  expect(await embed(1024)).toBe(3_145_728)
})
