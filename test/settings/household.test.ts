import { expect, test } from 'vitest'
import { OUTCOMES, outcomeOf } from '../../shared/api/records.ts'
import { streamed } from '../support/client.ts'
import { Device, linkFor, signIn } from '../support/device.ts'
import { onEachRuntime } from '../support/each-runtime.ts'
import { EMBEDDER } from '../support/engine.ts'
import { soon } from './owner.ts'

onEachRuntime({ cloud: true, config: { publicUrl: 'https://ai.example.com' } }, (home) => {
  const opens = async (link) => (await new Device(home().url, 'none').join(link)).ok

  test('each request has one outcome, on which the tiles, the charts, the log and the metrics agree', async () => {
    const { admin, engine } = home()
    const user = await home().addUser('Counted', { cloud: false, requestsPerMinute: 3 })
    engine.on('break', (answer) => answer.text('Half').cutShort())
    engine.on('stop', (answer) => answer.text('Half').hang())
    await user.ask('fine')
    await streamed(user, 'break')
    const stop = new AbortController()
    await streamed(
      user,
      'stop',
      {},
      { signal: stop.signal },
      ({ choices }) => choices[0]?.delta.content && stop.abort(),
    )
    await user.chat('too many')
    await user.chat('', { model: 'unknown' })
    await user.post('/v1/messages', '{')
    await user.post('/v1/embeddings', { model: EMBEDDER, input: 'x' })
    await home().user.chat('far', {}, { headers: { 'x-hearthgate-route': 'cloud' } })

    const expected = { local: 1, cloud: 1, embedded: 1, stopped: 1, refused: 3, failed: 1 }
    const stats = () => admin.json('GET', '/admin/api/stats')
    await soon(async () => (await stats()).whole).toMatchObject(expected)
    const [{ points }, metrics] = [await stats(), await (await admin.get('/metrics')).text()]
    for (const outcome of OUTCOMES) {
      const { data } = await admin.json('GET', `/admin/api/requests?outcome=${outcome}`)
      expect(data.map(outcomeOf)).toEqual(Array(expected[outcome]).fill(outcome))
      expect(points.reduce((sum, point) => sum + point[outcome], 0)).toBe(expected[outcome])
      expect(metrics).toContain(`hearthgate_outcomes_total{outcome="${outcome}"} ${expected[outcome]}\n`)
    }
    expect((await admin.json('GET', '/admin/api/requests?only=failed')).data).toHaveLength(1)
  })

  test('a link can be seen and cancelled, and ends with a newer one or with the device that made it', async () => {
    const { admin } = home()
    const { id } = await home().addUser('Invited')
    const until = async () =>
      (await admin.json('GET', '/admin/api/users')).data.find((each) => each.id === id).invitedUntil
    const [older, newer] = [await linkFor(home(), id), await linkFor(home(), id)]
    expect([await opens(older), (await until()) > Date.now()]).toEqual([false, true])
    expect((await home().cli(['users', 'uninvite', 'Invited'])).code).toBe(0)
    expect([await until(), await opens(newer)]).toEqual([null, false])

    const device = await signIn(home(), id)
    const { link } = await device.json('POST', '/app/api/invitations')
    const { deviceId } = await device.json('GET', '/app/api/me')
    await device.json('PATCH', `/app/api/credentials/${deviceId}`, { name: 'Kitchen' })
    expect((await device.json('GET', '/app/api/me')).credentials).toMatchObject([
      { usedAt: null },
      { name: 'Kitchen', usedAt: expect.any(Number) },
    ])
    await device.json('DELETE', `/app/api/credentials/${deviceId}`)
    expect(await opens(link)).toBe(false)
  })

  test('the only owner stays one', async () => {
    const { admin } = home()
    const path = `/admin/api/users/${(await home().addUser('Boss', { owner: true })).id}`
    const statuses = async () => [
      (await admin.request('PATCH', path, { owner: false })).status,
      (await admin.request('DELETE', path)).status,
    ]
    expect(await statuses()).toEqual([409, 409])
    await home().addUser('Heir', { owner: true })
    expect(await statuses()).toEqual([200, 200])
  })

  test("the command for a new host has publicUrl, and taps on a dead link don't lock the owner out", async () => {
    for (let n = 0; n < 12; n++) await opens('#dead')
    expect((await home().cli(['hosts', 'add', 'attic'])).stdout).toContain('--gateway https://ai.example.com ')
  })
})
