import { once } from 'node:events'
import { linkSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest'
import type { Client } from '../support/client.ts'
import { useHome } from '../support/each-runtime.ts'
import { MODEL as model } from '../support/engine.ts'
import { toolFolder, toolServersUp } from '../support/tool-servers.ts'

const names = (prefix, length) => Array.from({ length }, (_, n) => `${prefix}${n}`)
const METHODS = {
  initialize: () => ({
    protocolVersion: '2025-06-18',
    capabilities: { tools: {} },
    serverInfo: { name: 'crowded', version: '1' },
  }),
  'tools/list': () => ({ tools: names('tool_', 501).map((name) => ({ name, inputSchema: { type: 'object' } })) }),
}

const crowded = createServer(async (request, response) => {
  if (request.method !== 'POST') return response.writeHead(405).end()
  const { id, method } = await json(request)
  if (id === undefined) return response.writeHead(202).end()
  const answer = METHODS[method]
    ? { result: METHODS[method]() }
    : { error: { code: -32601, message: 'No such method' } }
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ jsonrpc: '2.0', id, ...answer }))
})
await once(crowded.listen(0, '127.0.0.1'), 'listening')

const shop = toolFolder()
const out = join(shop.folder, 'out')
const home = useHome({
  config: {
    assistants: {
      clerk: { model, tools: ['office'] },
      accountant: { model, tools: ['office'], done: { changed: out } },
    },
    approvals: { rules: { office: 'allow' } },
  },
  engine: { models: [model, ...names('model-', 500)] },
  daemon: { mcpServers: { office: shop.office, crowded: { url: `http://127.0.0.1:${crowded.address().port}/mcp` } } },
})

let user: Client
beforeAll(async () => {
  await toolServersUp(home(), 2)
  user = await home().addUser('member', { tools: ['office'] })
})
beforeEach(shop.forget)
afterAll(() => {
  crowded.close().closeAllConnections()
  shop.remove()
})

function ask(assistant, script) {
  home().engine.on('job', script, 'Done.')
  return user.ask('job', { model: assistant })
}

/** What the model was told of its calls. */
function results() {
  const { messages } = home().engine.seen('job').at(-1).body
  return messages.filter(({ role }) => role === 'tool').map(({ content }) => content)
}

test('an engine offers 500 models, and a server 500 tools', async () => {
  const { hosts, toolServers } = await home().admin.json('GET', '/admin/api/status')
  expect(hosts[0].engines[0].models).toHaveLength(500)
  expect(toolServers.find(({ name }) => name === 'crowded').tools).toEqual(names('tool_', 500))
})

test('a round runs 16 calls, and the model is told of the rest', async () => {
  await ask('clerk', (answer) => {
    for (const id of names('n', 17)) answer.call('echo', { id })
  })
  expect(results()).toEqual([...names('echo of n', 16), 'Not run: at most 16 calls run at a time.'])
  expect(shop.calls()).toHaveLength(16)
})

test("a call's arguments may have 400,000 characters, and the model is told of more", async () => {
  const input = (length) => ({ id: 'x'.repeat(length - '{"id":""}'.length) })
  await ask('clerk', (answer) => {
    for (const length of [400_000, 400_001]) answer.call('echo', input(length), { fragment: 50_000 })
  })
  expect(results().map((text) => text.slice(0, 100))).toEqual([
    expect.stringMatching(/^echo of x/),
    'Error: The arguments are longer than 400000 characters.',
  ])
  expect(shop.calls()).toEqual(['echo'])
})

test('done.changed compares 20,000 files, and past that the change is not confirmed', async () => {
  // Links are much quicker to make than files. The saved book is the 20,000th.
  const blank = join(shop.folder, 'blank')
  writeFileSync(blank, '')
  for (const name of names('sheet', 19_999)) linkSync(blank, join(out, name))
  const save = () => ask('accountant', (answer) => answer.call('save_book'))
  expect(await save()).toBe('Done.\n\n[hearthgate] Done: `save_book`.')
  linkSync(blank, join(out, 'one more'))
  expect(await save()).toContain(`no change in ${out} could be confirmed`)
})
