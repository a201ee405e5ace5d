import { once } from 'node:events'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { WebSocket, WebSocketServer } from 'ws'
import { Identity } from '../../daemon/identity.ts'
import { streamed } from '../support/client.ts'
import { onEachRuntime } from '../support/each-runtime.ts'
import { EMBEDDER, embeddingOf, MODEL } from '../support/engine.ts'
import { startHome } from '../support/home.ts'
import { BIN, Part } from '../support/part.ts'
import { writeConfig } from '../support/runtimes.ts'
import { waitFor } from '../support/wait.ts'

const JUNK = [[1], [0, 0, 0, 0, 0, 0, 0, 0, 3, 123, 123, 123], [3, 0, 0, 0, 1, 255, 255, 255, 255]].map((bytes) =>
  Uint8Array.from(bytes),
)

onEachRuntime({ proxy: true }, (home) => {
  const answers = () => waitFor('an answer', async () => (await home().user.ask('there?')) === 'ok')
  const names = async () => (await home().user.openai.models.list()).data.map(({ id }) => id)

  test('models come and go, and an engine restart needs nobody', async () => {
    const { engine } = home()
    engine.models = [MODEL, EMBEDDER, 'newcomer']
    await waitFor('the new model', async () => (await names()).includes('newcomer'))
    await engine.stop()
    expect((await home().user.chat('there?')).status).toBe(503)
    engine.models = [MODEL, EMBEDDER]
    await engine.start()
    await answers()
    await waitFor('the model to go', async () => !(await names()).includes('newcomer'))
  })

  test('a cut tunnel ends a chat in an error, and an embedding job goes on after the redial', async () => {
    const { engine, user, host } = home()
    engine.on('slow', (answer) => answer.text('Half').hang())
    const chat = await streamed(user, 'slow', {}, {}, () => host.proxy.cut())
    expect(chat.error.code).toBe('host_offline')
    await engine.seen('slow')[0].closed
    await answers()
    engine.on('text 0', () => host.proxy.cut(), '')
    const input = Array.from({ length: 50 }, (_, n) => `text ${n}`)
    expect((await user.openai.embeddings.create({ model: EMBEDDER, input })).data.map((row) => row.embedding)).toEqual(
      input.map(embeddingOf),
    )
  })

  test('a line that went silent, as after sleep, is dialled again', { timeout: 90_000 }, async () => {
    const { proxy } = home().host
    const before = proxy.connections
    proxy.silent = true
    await waitFor('a redial', () => proxy.connections > before, 45_000)
    proxy.silent = false
    proxy.cut()
    await answers()
  })

  test('malformed frames from a daemon close only its own tunnel', async () => {
    const other = await home().addHost('other', { engine: { models: ['other-model'] } })
    await other.daemon.kill()
    const identity = await Identity.load(other.dataDir)
    for (const junk of JUNK) {
      const headers = { authorization: `Bearer ${await identity.signJwt()}`, 'x-hearthgate-protocol': '1' }
      const socket = new WebSocket(`${home().url}/tunnel`, { headers })
      await once(socket, 'open')
      socket.send(junk)
      await once(socket, 'close')
      await expect(once(new WebSocket(`${home().url}/tunnel`, { headers }), 'open')).rejects.toThrow(/401/)
    }
    await answers()
  })

  test("an offline host's models stay listed across a restart, and answer 503", { timeout: 120_000 }, async () => {
    await home().daemon.kill()
    await home().gateway.restart()
    expect(await names()).toContain(MODEL)
    expect((await home().user.chat('there?')).status).toBe(503)
    await home().daemon.start()
    await answers()
  })

  test('a removed host loses its open streams, and its daemon ends with one line', async () => {
    const { engine, user, admin, host } = home()
    engine.on('slow', (answer) => answer.text('Half').hang())
    expect(
      (await streamed(user, 'slow', {}, {}, () => admin.json('DELETE', `/admin/api/hosts/${host.id}`))).error,
    ).toBeDefined()
    expect(await host.daemon.exited).toBe(1)
    expect(host.daemon.log).toMatch(/^hearthgate: .*does not know this machine.*\n$/m)
  })
})

test('a daemon outlives malformed frames from its gateway', async () => {
  const home = await startHome()
  onTestFinished(() => home.stop())
  const server = new WebSocketServer({ port: 0, host: '127.0.0.1' })
  onTestFinished(() => server.close())
  await once(server, 'listening')
  await home.daemon.kill()
  const daemon = { gateway: `http://127.0.0.1:${server.address().port}`, engines: [] }
  const file = writeConfig(join(home.folder, 'astray.yaml'), { dataDir: home.host.dataDir, daemon })
  const part = new Part(() => ({ command: [process.execPath, BIN, 'daemon', '--config', file] }))
  onTestFinished(() => part.kill())
  await part.start()
  for (const junk of JUNK) (await once(server, 'connection'))[0].send(junk)
  await once(server, 'connection')
  expect(part.alive).toBe(true)
})

test.each(['gateway', 'daemon'])('SIGTERM lets the %s finish its answers', async (half) => {
  const home = await startHome()
  onTestFinished(() => home.stop())
  home.engine.on('count', (answer) => answer.pace('12345', 200))
  let exit: Promise<number>
  const answer = await streamed(home.user, 'count', {}, {}, () => {
    exit ??= home[half].kill('SIGTERM')
  })
  expect([answer.text, answer.finish, await exit]).toEqual(['12345', 'stop', 0])
})
