import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { afterAll, describe, expect, test } from 'vitest'
import { useHome } from '../support/each-runtime.ts'
import { MODEL as model } from '../support/engine.ts'
import { RUNTIMES } from '../support/home.ts'
import { toolServersUp } from '../support/tool-servers.ts'

const listed = (name) => ({ name, inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } })
const rows = Array.from({ length: 500 }, (_, n) => ({ id: n, title: `Row ${n}` }))
const METHODS = {
  initialize: () => ({
    protocolVersion: '2025-06-18',
    capabilities: { tools: {} },
    serverInfo: { name: 'paged', version: '1' },
  }),
  'tools/list': (params) =>
    params?.cursor ? { tools: [listed('list_rows')] } : { tools: [listed('first')], nextCursor: 'next' },
  'tools/call': () => ({ content: [{ type: 'text', text: JSON.stringify(rows, null, 2) }] }),
}

const listeners = []
// Streamable HTTP at its plainest, with a list in two pages.
const server = createServer(async (request, response) => {
  if (request.headers['x-token'] !== 'sesame') return response.writeHead(401).end()
  if (request.method === 'GET') listeners.push(request.url)
  if (request.method !== 'POST') return response.writeHead(405).end()
  const { id, method, params } = await json(request)
  if (id === undefined) return response.writeHead(202).end()
  const answer = METHODS[method]
    ? { result: METHODS[method](params) }
    : { error: { code: -32601, message: 'No such method' } }
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ jsonrpc: '2.0', id, ...answer }))
})
await once(server.listen(0, '127.0.0.1'), 'listening')
afterAll(() => server.close().closeAllConnections())
const settings = { url: `http://127.0.0.1:${server.address().port}/mcp`, headers: { 'x-token': 'sesame' } }

describe.each(RUNTIMES)('on %s', (runtime) => {
  const assistants = {
    near: { model, tools: ['near'] },
    far: { model, tools: ['far'] },
    lost: { model, tools: ['absent'] },
  }
  const home = useHome({
    runtime,
    config: { assistants, mcpServers: { far: { ...settings, url: `${settings.url}/far` } } },
    daemon: { mcpServers: { near: settings } },
  })

  test.each(['near', 'far'])(
    'the %s server is listed page by page, and its long list is cut by whole items',
    async (name) => {
      await toolServersUp(home(), 2)
      home().engine.on('rows', (answer) => answer.call('list_rows'), 'Many.')
      expect(await (await home().addUser(name, { tools: [name] })).ask('rows', { model: name })).toBe('Many.')
      const [list, notice] = home().engine.seen('rows').at(-1).body.messages.at(-1).content.split('\n')
      const kept = JSON.parse(list)
      expect([kept, notice]).toEqual([
        rows.slice(0, kept.length),
        `[Cut: these are the first ${kept.length} of 500 items.]`,
      ])
      expect(list.length).toBeLessThanOrEqual(3000)
    },
  )

  test('only the daemon asks for a stream to listen on, which would keep a Durable Object awake', () =>
    expect(new Set(listeners)).toEqual(new Set(['/mcp'])))

  test('an assistant does not complete text', async () => {
    await expect(home().user.openai.completions.create({ model: 'near', prompt: 'a' })).rejects.toMatchObject({
      status: 400,
    })
  })

  test('an assistant whose server is missing says so', async () => {
    const user = await home().addUser('lost', { tools: ['absent'] })
    await expect(user.ask('hi', { model: 'lost' })).rejects.toThrow(/tool server absent/)
  })
})
