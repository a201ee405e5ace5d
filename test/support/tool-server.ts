// An MCP server for faults and timing: a workbook that can be saved empty, and a write that never returns.
// It notes each call in calls.log, in the folder that it is started in.
import { appendFileSync, writeFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { McpServer } from '@modelcontextprotocol/server'
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio'
import * as z from 'zod'

const server = new McpServer({ name: 'office', version: '1' })
const cells = []
let meeting = 0

function offer(name, shape, readOnlyHint, work) {
  server.registerTool(name, { inputSchema: z.object(shape), annotations: { readOnlyHint } }, async (input) => {
    appendFileSync('calls.log', `${name}\n`)
    return { content: [{ type: 'text', text: String(await work(input)) }] }
  })
}

offer('write_cell', { cell: z.string() }, false, ({ cell }) => {
  if (!/^[A-Z]\d$/.test(cell)) throw new Error('no such cell')
  return cells.push(cell)
})
offer('save_book', {}, false, () => writeFileSync('out/book.txt', cells.join()) ?? 'saved')
offer('write_slowly', { text: z.string() }, false, () => sleep(60_000))
offer('write_and_crash', { path: z.string() }, false, ({ path }) => writeFileSync(path, 'x') ?? process.exit(1))
offer('crash', {}, true, () => process.exit(1))
offer('grow', {}, true, () => offer('grown', {}, true, () => 'new') ?? 'grew')
offer('echo', { id: z.string() }, true, ({ id }) => sleep(100, `echo of ${id}`))
// It returns only once two calls are under way together.
offer('meet', { who: z.string() }, true, async ({ who }) => {
  for (meeting++; meeting < 2; ) await sleep(10)
  return `met ${who}`
})

await server.connect(new StdioServerTransport())
writeFileSync('pid', String(process.pid))
