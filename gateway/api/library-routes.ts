import { Hono } from 'hono'
import * as z from 'zod'
import { Fault } from '../../shared/faults.ts'
import { MAX_FOUND, MAX_QUERY_CHARACTERS, SEARCH_TOOL } from '../../shared/libraries.ts'
import { mayUseTools } from '../plan/rights.ts'
import { type Meter, newRecord } from '../policies/meter/index.ts'
import type { ToolServers } from '../upstreams/tool-servers.ts'
import type { Authenticator } from './auth/authenticator.ts'
import type { AppEnv } from './http/env.ts'
import { readBodyAs } from './http/json.ts'
import { whileConnected } from './http/while-connected.ts'

const search = z.object({
  query: z
    .string()
    .trim()
    .min(1, 'write what to look for')
    .max(MAX_QUERY_CHARACTERS, `write at most ${MAX_QUERY_CHARACTERS} characters`),
  limit: z.int().min(1).max(MAX_FOUND, `ask for at most ${MAX_FOUND} passages`).default(5),
})

export function libraryRoutes({ anyone }: Authenticator, servers: ToolServers, meter: Meter): Hono<AppEnv> {
  return new Hono<AppEnv>()
    .get('/v1/libraries', anyone, (c) => {
      const granted = servers.all().filter(({ name }) => mayUseTools(c.var.caller.user, name))
      const data = granted.flatMap(({ name, online, library }) =>
        library ? { name, online, files: library.files, pending: library.pending, skipped: library.skipped } : [],
      )
      return c.json({ data })
    })
    .post('/v1/libraries/:name/search', anyone, async (c) => {
      const { caller } = c.var
      const name = c.req.param('name') ?? ''
      const asked = await readBodyAs(c, search)
      const server = servers.find(name)
      if (!server?.library) throw new Fault('not_found', 'There is no such library.')
      if (!mayUseTools(caller.user, name)) throw new Fault('forbidden', `You may not use ${name}.`)
      // It counts as an embedding, which is what it costs the GPU.
      const plan = { caller, api: 'library', kind: 'embed', name } as const
      const request = { server: name, tool: SEARCH_TOOL, arguments: JSON.stringify(asked), maxChars: 100_000 }
      const { result, limitHeaders } = await whileConnected(c, (signal) =>
        meter.run(plan, { ...newRecord(plan), route: 'local' }, 0, signal, (metered) =>
          servers.call(server, request, metered),
        ),
      )
      return c.json({ data: result.passages ?? [] }, 200, limitHeaders)
    })
}
