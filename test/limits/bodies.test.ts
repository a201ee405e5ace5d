import { describe, expect, test } from 'vitest'
import { surveyJson } from '../../shared/json-survey.ts'
import { asking } from '../support/client.ts'
import { linkFor } from '../support/device.ts'
import { onEachRuntime } from '../support/each-runtime.ts'
import { EMBEDDER, MODEL } from '../support/engine.ts'
import { CHAT, KB, MB, outcomeOf, padded, refused, SERVED, upload, withValues } from './requests.ts'

const FRAMINGS = { 'with a length': (body) => body.length, chunked: () => undefined }

onEachRuntime({}, (home) => {
  describe.each(Object.entries(FRAMINGS))('a body %s', (_, lengthOf) => {
    const send = (client, path, body) => upload(client, path, lengthOf(body)).finish(body)

    test('may have 32 MB with a key', async () => {
      expect(await send(home().user, CHAT, padded(32 * MB))).toEqual(SERVED)
    })

    test('past 32 MB gets 413 when it is sent whole', async () => {
      const body = padded(32 * MB + 1)
      // A reset races with the reply, so one try could pass by luck.
      for (let n = 0; n < 3; n++)
        expect(await send(home().user, CHAT, body)).toEqual(refused(413, 'limit of 33,554,432 bytes'))
      expect(await home().user.ask('hi')).toBe('ok')
    })

    test('may have 16 KB without a key', async () => {
      const token = (await linkFor(home(), home().user.id)).split('#')[1]
      const join = (bytes) => send({ url: home().url, key: '' }, '/app/api/join', padded(bytes, { token }))
      expect(await join(16 * KB + 1)).toEqual(refused(413, 'limit of 16,384 bytes'))
      expect(await join(16 * KB)).toEqual(SERVED)
    })
  })

  test('a length past the bound is refused before the body has come', async () => {
    const announced = upload(home().user, CHAT, 32 * MB + 1)
    await announced.write(padded(KB))
    expect(await announced.outcome.finally(announced.leave)).toEqual(refused(413, 'limit of 33,554,432 bytes'))
  })

  test('a body may hold 200,000 JSON values', async () => {
    const send = (count) => outcomeOf(home().user.post(CHAT, withValues(count)))
    expect(await send(200_000)).toEqual(SERVED)
    expect(await send(200_001)).toEqual(refused(413, 'more than 200,000 JSON values'))
  })

  test("the arguments of a body's calls may hold 200,000 JSON values together", async () => {
    const turn = (values, n) => {
      const call = { name: 'sum', arguments: JSON.stringify({ terms: Array(values - 2).fill(0) }) }
      return [
        { role: 'assistant', tool_calls: [{ id: `call_${n}`, type: 'function', function: call }] },
        { role: 'tool', tool_call_id: `call_${n}`, content: '0' },
      ]
    }
    const send = (...counts) =>
      outcomeOf(home().user.post(CHAT, { model: MODEL, messages: [...asking('hi').messages, ...counts.flatMap(turn)] }))
    expect(await send(100_000, 100_000)).toEqual(SERVED)
    expect(await send(100_000, 100_001)).toEqual(refused(413, 'earlier calls holds more than 200,000 JSON values'))
  })

  test('a body may be nested 64 levels deep', async () => {
    // The body itself is the first level.
    const send = (levels) =>
      outcomeOf(home().user.chat('hi', { deep: JSON.parse('['.repeat(levels - 1) + ']'.repeat(levels - 1)) }))
    expect(await send(64)).toEqual(SERVED)
    expect(await send(65)).toEqual(refused(400, 'more than 64 levels'))
  })

  test('a request may have 16,384 texts to embed', async () => {
    const embed = (count) => home().user.post('/v1/embeddings', { model: EMBEDDER, input: Array(count).fill('a') })
    expect((await (await embed(16_384)).json()).data).toHaveLength(16_384)
    expect(await outcomeOf(embed(16_385))).toEqual(refused(413, 'at most 16384 inputs'))
  })
})

test('an empty object or list counts as one JSON value', () => {
  expect(surveyJson('[{}, [], {}]', 'The body').values).toBe(4)
})
