// The soak's MCP server. It leaves its process id in a file, so that it can be killed and frozen.
import { writeFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { McpServer } from '@modelcontextprotocol/server'
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio'
import { z } from 'zod'
import { echoOf } from './answers.ts'

const server = new McpServer({ name: 'soak', version: '1' })
server.registerTool(
  'echo',
  { description: 'Echoes an id.', inputSchema: z.object({ id: z.string() }), annotations: { readOnlyHint: true } },
  async ({ id }) => {
    await sleep(200)
    return { content: [{ type: 'text', text: echoOf(id) }] }
  },
)
await server.connect(new StdioServerTransport())
writeFileSync(process.argv[2], String(process.pid))
