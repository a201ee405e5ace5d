import { expect, test } from 'vitest'
import { signIn } from '../support/device.ts'
import { onEachRuntime } from '../support/each-runtime.ts'
import { MODEL } from '../support/engine.ts'
import { waitFor } from '../support/wait.ts'
import { outcomeOf, refused, SERVED } from './requests.ts'

const ALL = '/app/api/conversations'
const photo = (bytes, fill = 0) => `data:image/png;base64,${Buffer.alloc(bytes, fill).toString('base64')}`
const asked = (fields, position = 0) => ({ action: 'ask', position, model: MODEL, ...fields })

onEachRuntime({ config: { storage: { perPersonMb: 8 } } }, (home) => {
  const newDevice = async () => signIn(home(), (await home().addUser(crypto.randomUUID())).id)
  const begin = async (device, fields) => `${ALL}/${(await device.json('POST', ALL, asked(fields))).conversation.id}`
  const ended = (device, path) =>
    waitFor('the answer', () => device.json('GET', path).then(({ entries }) => entries.at(-1).end && entries))

  test('a message may have 200,000 characters', async () => {
    const device = await newDevice()
    const send = (length) => outcomeOf(device.post(ALL, asked({ text: '字'.repeat(length) })))
    expect(await send(200_000)).toEqual(SERVED)
    expect(await send(200_001)).toEqual(refused(400, 'may have 200,000 characters'))
  })

  test('an answer is stopped past 200,000 characters, and what it had is kept', async () => {
    const { engine } = home()
    const device = await newDevice()
    const pieces = Array(20).fill('word '.repeat(2000))
    engine.on('whole', (answer) => answer.pace(pieces))
    engine.on('endless', (answer) => answer.text(...pieces, 'And more. ').hang())
    const [, whole] = await ended(device, await begin(device, { text: 'whole' }))
    expect([whole.end, whole.text.length]).toEqual(['stop', 200_000])
    const [, stopped] = await ended(device, await begin(device, { text: 'endless' }))
    expect([stopped.end, stopped.problem.code]).toEqual(['error', 'answer_too_long'])
    expect(stopped.text.startsWith(whole.text)).toBe(true)
    await expect.poll(() => engine.seen('endless')[0].cancelled, { timeout: 10_000 }).toBe(true)
  })

  test('a message may have 4 photos of 1.4 MB', async () => {
    const device = await newDevice()
    const send = (count, bytes) => outcomeOf(device.post(ALL, asked({ photos: Array(count).fill(photo(bytes)) })))
    expect(await send(5, 3)).toEqual(refused(400, 'at most 4 photos'))
    expect(await send(1, 1_450_000)).toEqual(refused(400, 'may have 1.4 MB'))
    expect(await send(4, 1_400_000)).toEqual(SERVED)
  })

  test('the model sees the last 8 photos, and is told of the others', async () => {
    const device = await newDevice()
    const photos = Array.from({ length: 9 }, (_, n) => photo(3, n))
    const path = await begin(device, { text: 'album', photos: photos.slice(0, 1) })
    for (const from of [1, 5]) {
      const { length } = await ended(device, path)
      await device.json('POST', path, asked({ text: 'more', photos: photos.slice(from, from + 4) }, length))
    }
    await ended(device, path)
    const { body, prompt } = home().engine.seen('album').at(-1)
    const seen = body.messages.flatMap(({ content }) => content).flatMap((part) => part.image_url?.url ?? [])
    expect(seen).toEqual(photos.slice(1))
    expect(prompt).toContain("[A photo that you can't see]\nalbum")
  })

  test('a person has 16 live windows, and the oldest makes way for another', async () => {
    const device = await newDevice()
    home().engine.on('slow', (answer) => answer.text('Once').hang())
    const path = await begin(device, { text: 'slow' })
    const windows = []
    for (let n = 0; n < 17; n++) windows.push(await device.watch(path))
    await windows.shift().ended
    await device.json('POST', `${path}/stop`)
    for (const { until, close } of windows) {
      expect((await until(({ events }) => events?.at(-1).end)).events).toEqual([{ type: 'broken', end: 'stopped' }])
      close()
    }
  })

  test("storage.perPersonMb bounds one person's text and photos, and deleting makes room", async () => {
    const [device, other] = [await newDevice(), await newDevice()]
    // As data URLs, these take 7.47 of the 8 MB.
    const album = await begin(device, { photos: Array(4).fill(photo(1_400_000)) })
    // A text is stored with its copy for search.
    const letter = { text: 'x'.repeat(200_000) }
    const path = await begin(device, letter)
    await ended(device, path)
    const full = refused(409, 'Your conversations take your 8 MB')
    expect(await outcomeOf(device.post(path, asked(letter, 2)))).toEqual(full)
    expect(await outcomeOf(device.post(ALL, asked({ photos: [photo(200_000)] })))).toEqual(full)
    expect([(await device.json('GET', ALL)).data.length, (await ended(device, path)).length]).toEqual([2, 2])
    expect(await outcomeOf(other.post(ALL, asked(letter)))).toEqual(SERVED)
    await device.json('DELETE', album)
    expect(await outcomeOf(device.post(path, asked(letter, 2)))).toEqual(SERVED)
  })
})
