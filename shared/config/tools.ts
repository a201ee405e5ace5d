import * as z from 'zod'
import { count, duration, httpUrl } from './values.ts'

const NAME_HINT = 'name a tool server with letters, digits, - and _'
const serverName = z.string().regex(/^[\w-]{1,40}$/)
const servers = <Server extends z.ZodType>(server: Server) =>
  z.record(serverName, server, { error: ({ code }) => (code === 'invalid_key' ? NAME_HINT : undefined) }).default({})

/** YAML reads `8080` and `true` as a number and a boolean, where a command line wants text. */
const word = z.union([z.string(), z.number(), z.boolean()], 'write text here').transform(String)
const folder = z.string().regex(/^(\/|~([\\/]|$)|[A-Za-z]:[\\/]|\\\\)/, 'write a full path, or one that starts with ~/')

const SELECTOR_HINT = 'write SERVER or SERVER/TOOL, where TOOL may hold *'
const SELECTOR = /^[\w-]+(\/.+)?$/

/** The server that a selector of tools names. */
export const serverOf = (selector: string) => selector.split('/')[0] ?? ''

const commonKeys = {
  type: z.enum(['stdio', 'http', 'streamable-http']).optional().describe('Accepted as other MCP clients write it.'),
  headers: z.record(z.string(), word).default({}).describe('Sent with each request to `url`.'),
  cloud: z.boolean().default(false).describe('Its results may be sent to the cloud provider.'),
  timeout: duration.prefault('60s').describe('The longest that one call may take.'),
}
const url = httpUrl.describe('A Streamable HTTP server.')

const gatewayServer = z.strictObject(
  { url, ...commonKeys },
  { error: (issue) => (issue.code === 'unrecognized_keys' && issue.keys.includes('command') ? MOVE_HINT : undefined) },
)
const MOVE_HINT = 'only the daemon runs commands; move this server to daemon.mcpServers'

const daemonServer = z
  .strictObject({
    command: z.string().min(1).optional().describe('A stdio server. It is run without a shell.'),
    args: z.array(word).default([]),
    env: z.record(z.string(), word).default({}).describe('Added to a minimal environment.'),
    cwd: folder.optional().describe('Default: the first of `roots`.'),
    roots: z.array(folder).min(1, 'name a folder, or remove this key').optional().describe('The folders it may use.'),
    url: url.optional(),
    ...commonKeys,
  })
  .refine(({ command, url }) => !command !== !url, 'give it either a command or a url')

const library = z.strictObject({
  path: folder.describe('The folder to index.'),
  embedder: z
    .union([z.string().min(1), z.literal(false)], "write an embedding model's name, or false")
    .optional()
    .describe('Default: a model here that only embeds, if there is one. False searches by words alone.'),
  prefixes: z
    .strictObject({ query: z.string().default(''), passage: z.string().default('') })
    .optional()
    .describe('What the embedder wants before a text. Default: by its name.'),
  cloud: z.boolean().default(false).describe('Its passages may be sent to the cloud provider.'),
})

const step = z.union([z.string().transform((one) => [one]), z.array(z.string()).min(1)], 'write a tool name or a list')

const done = z.strictObject({
  steps: z.array(step).default([]).describe('Tools that must have succeeded, in this order. Names may hold *.'),
  changed: folder.optional().describe("A folder, within a tool server's roots, in which a file must have changed."),
  when: z.enum(['always', 'writing']).default('always').describe('`writing` spares turns that try no writing tool.'),
})

const assistant = z.strictObject({
  model: z.string().min(1),
  system: z.string().optional(),
  temperature: z.number().min(0).max(2).optional(),
  topP: z.number().min(0).max(1).optional(),
  maxTokens: count.optional(),
  think: z.union([z.boolean(), z.enum(['low', 'medium', 'high'])], 'write true, false, low, medium or high').optional(),
  params: z.record(z.string(), z.unknown()).default({}).describe('Other sampling fields, by their OpenAI names.'),
  tools: z.array(z.string().regex(SELECTOR, SELECTOR_HINT)).default([]).describe('SERVER, or SERVER/TOOL to narrow.'),
  maxRounds: count.max(50).default(5).describe('Rounds of tool calls in one answer.'),
  maxResultChars: count.min(200).max(100_000).default(3000).describe('Where a tool result is cut.'),
  done: done.optional().describe('What must have happened before it may finish.'),
})

const approvals = z.strictObject({
  rules: z
    .record(z.string().regex(SELECTOR), z.enum(['allow', 'ask', 'deny'], 'write allow, ask or deny'), {
      error: ({ code }) => (code === 'invalid_key' ? SELECTOR_HINT : undefined),
    })
    .default({})
    .describe('By SERVER or SERVER/TOOL. The most exact one decides.'),
  expire: duration.prefault('1h').describe('How long an approval waits to be answered, and then to be used.'),
  keepRuns: duration.prefault('90d').describe('How long the audit log keeps a tool run.'),
})

/** Top-level keys. */
export const gatewayToolKeys = {
  assistants: z.record(z.string(), assistant).default({}).describe('Offered as models. The gateway runs their tools.'),
  mcpServers: servers(gatewayServer).describe('Tool servers that the gateway itself reaches.'),
  approvals: approvals.prefault({}),
}

/** Keys of `daemon:`. */
export const daemonToolKeys = {
  mcpServers: servers(daemonServer).describe('Tool servers on this machine or its network.'),
  libraries: servers(library).describe('Searchable folders. Each is granted and offered like a tool server.'),
}

export type AssistantConfig = z.output<typeof assistant>
export type DoneConfig = z.output<typeof done>
export type ApprovalsConfig = z.output<typeof approvals>
export type LibraryConfig = z.output<typeof library>
export type DaemonServerConfig = z.output<typeof daemonServer>
