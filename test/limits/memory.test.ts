import { afterEach, expect, test } from 'vitest'
import { Client } from '../support/client.ts'
import { signIn } from '../support/device.ts'
import { onEachRuntime } from '../support/each-runtime.ts'
import { EMBEDDER, MODEL } from '../support/engine.ts'
import { waitFor } from '../support/wait.ts'
import { CHAT, KB, MB, outcomeOf, padded, refused, SERVED, upload, withValues } from './requests.ts'

const BOUNDS = { node: { all: 256 * MB, share: 128 * MB }, worker: { all: 40 * MB, share: 32 * MB } }
const SPACES = Buffer.alloc(32 * MB, ' ')
/** What stalled uploads leave free, so that a small request still fits. */
const ROOM = 8 * KB
const OWN_SHARE = refused(429, 'Your requests under way hold too much data')
const FULL = refused(503, 'The gateway is holding too much data')

onEachRuntime({}, (home) => {
  const bounds = () => BOUNDS[home().runtime]
  let people = []
  let open = []

  async function newPerson() {
    const person = await home().addUser(crypto.randomUUID())
    people.push(person)
    return person
  }
  const send = (client, bytes) => upload(client, CHAT, bytes).finish(padded(bytes))
  const servedAgain = (client, bytes) => expect.poll(() => send(client, bytes), { timeout: 10_000 }).toEqual(SERVED)

  /** Stalls uploads that stop `room` bytes short of `bound`, and waits until the gateway holds them. */
  async function stall(client, bound, room = ROOM) {
    const count = Math.ceil(bound / SPACES.length)
    const uploads = []
    await waitFor('the uploads to be held', async () => {
      // The probe can take the room that an upload's last bytes need, and that upload is then begun again.
      for (let n = 0; n < count; n++) {
        if (uploads[n]?.isOver === false) continue
        uploads[n] = upload(client, CHAT, SPACES.length)
        open.push(uploads[n])
        await uploads[n].write(SPACES.subarray(0, (bound - room) / count))
      }
      const { status } = await upload(client, CHAT, room + KB).finish(SPACES.subarray(0, room + KB))
      return [429, 503].includes(status) && !uploads.some(({ isOver }) => isOver)
    })
    return uploads
  }

  afterEach(async () => {
    for (const { id } of people) await home().admin.request('DELETE', `/admin/api/users/${id}`)
    for (const each of open) each.leave()
    people = []
    open = []
  })

  test("stalled uploads fill one person's share and nobody else's, until they leave", async () => {
    const heavy = await newPerson()
    const { key } = await home().admin.json('POST', `/admin/api/users/${heavy.id}/keys`, { name: 'app', trusted: true })
    const uploads = await stall(heavy, bounds().share)
    expect(await send(heavy, 4 * KB)).toEqual(SERVED)
    expect(await send(heavy, 16 * KB)).toEqual(OWN_SHARE)
    const headers = { 'x-hearthgate-user': 'guest' }
    const guest = await new Client(home().url, key).chat('x'.repeat(16 * KB), {}, { headers })
    expect([await outcomeOf(guest), guest.headers.get('retry-after')]).toEqual([OWN_SHARE, '2'])
    expect(await send(await newPerson(), 2 * MB)).toEqual(SERVED)
    for (const each of uploads) each.leave()
    await servedAgain(heavy, 2 * MB)
  })

  test('the last tenth is for those who hold up to 1 MB, and removing a person frees theirs', async () => {
    const { all, share } = bounds()
    const uploads = []
    for (let left = Math.floor(0.9 * all); left > ROOM; left -= Math.min(left, share) - ROOM)
      uploads.push(await stall(await newPerson(), Math.min(left, share)))
    const light = await newPerson()
    expect(await send(light, MB)).toEqual(SERVED)
    expect(await send(light, MB + 1)).toEqual(FULL)
    await home().admin.json('DELETE', `/admin/api/users/${people[0].id}`)
    for (const { outcome } of uploads[0]) expect(await outcome).toEqual(refused(401, 'revoked'))
    await servedAgain(light, 8 * MB)
  })

  test('removing a key ends its uploads, and gives its person the share back', async () => {
    const person = await newPerson()
    const { id, key } = await home().admin.json('POST', `/admin/api/users/${person.id}/keys`, { name: 'lost' })
    const uploads = await stall(new Client(home().url, key), bounds().share)
    expect(await send(person, 16 * KB)).toEqual(OWN_SHARE)
    await home().admin.json('DELETE', `/admin/api/credentials/${id}`)
    for (const { outcome } of uploads) expect(await outcome).toEqual(refused(401, 'revoked'))
    await servedAgain(person, 2 * MB)
  })

  test('a request holds 150 bytes for a JSON value, 4 KB for a text to embed, and the conversation it reads', async () => {
    const person = await newPerson()
    const device = await signIn(home(), person.id)
    async function conversationOf(characters) {
      const question = { action: 'ask', position: 0, model: MODEL, text: 'x'.repeat(characters) }
      const path = `/app/api/conversations/${(await device.json('POST', '/app/api/conversations', question)).conversation.id}`
      await waitFor('the answer', async () => (await device.json('GET', path)).entries[1].end)
      return path
    }
    const [short, long] = [await conversationOf(145_000), await conversationOf(155_000)]
    const embed = (count) => person.post('/v1/embeddings', { model: EMBEDDER, input: Array(count).fill('a') })

    await stall(person, bounds().share, 150_000)
    expect(await outcomeOf(person.post(CHAT, withValues(1000)))).toEqual(SERVED)
    expect(await outcomeOf(person.post(CHAT, withValues(1010)))).toEqual(OWN_SHARE)
    expect(await outcomeOf(embed(36))).toEqual(SERVED)
    expect(await outcomeOf(embed(37))).toEqual(OWN_SHARE)
    expect(await outcomeOf(device.get(short))).toEqual(SERVED)
    expect(await outcomeOf(device.get(long))).toEqual(OWN_SHARE)
  })
})
