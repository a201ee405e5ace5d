// The tunnel between a daemon and the gateway: one WebSocket, dialled out from home.
//
// Enrolling   POST ENROL_PATH {token, publicKey} -> {hostId}. A token registers one Ed25519 key.
// Connecting  GET TUNNEL_PATH with VERSION_HEADER, and a short-lived JWT signed by that key as Bearer.
// Heartbeat   The daemon sends the text PING and gets PONG, which does not wake a Durable Object.
// Messages    Each binary message holds one or more frames: type (1 byte), stream (4), length (4), payload.
//             Unknown frame types and control messages are skipped, so the two ends can upgrade separately.
import * as z from 'zod'
import type { ChatSettings } from '../chat.ts'
import type { ChatEvent } from '../events.ts'
import { inventory } from '../inventory.ts'
import { foundPassage } from '../libraries.ts'

export const PROTOCOL_VERSION = '1'
export const VERSION_HEADER = 'x-hearthgate-protocol'
export const ENROL_PATH = '/tunnel/enrol'
export const TUNNEL_PATH = '/tunnel'
export const JWT_AUDIENCE = 'hearthgate-tunnel'

export const PING = 'ping'
export const PONG = 'pong'
export const HEARTBEAT_MS = 10_000

export const FRAME_HEADER_BYTES = 9
export const Frame = {
  /** Either way, on stream 0: a control message as JSON. */
  control: 0,
  /** Gateway to daemon: an Operation as JSON. */
  open: 1,
  /** Either way: a piece of a message, with more to come. */
  part: 2,
  /** Either way: a message, or its last piece. */
  last: 3,
  /** Either way: how many more bytes the stream may carry, as a JSON number. A slow reader stalls only itself. */
  credit: 4,
  /** Daemon to gateway: the operation succeeded. */
  end: 5,
  /** Either way: a fault as JSON. From the gateway it cancels. */
  fail: 6,
} as const

/** A stream's starting credit, which is also the most that one upload can put ahead of other streams. */
export const WINDOW_BYTES = 256 * 1024
/** The largest message on a stream: a full request body, and room for what the gateway adds. */
export const MAX_MESSAGE_BYTES = 36 * 1024 * 1024
/** The largest operation. It has no credit to wait for, so anything large goes into the stream instead. */
export const MAX_OPERATION_BYTES = WINDOW_BYTES
/** The largest WebSocket message. */
export const MAX_PACKET_BYTES = 16 * 1024 * 1024

const target = { engine: z.string(), model: z.string() }
export const chatSettings = z.looseObject({
  model: z.string(),
  params: z.record(z.string(), z.unknown()),
}) as unknown as z.ZodType<ChatSettings>

/** Operations name what the daemon listed in its inventory, and never an address or a command. */
export const operation = z.discriminatedUnion('type', [
  /**
   * Takes a Prompt as JSON. Answers with batches of events as JSON. If the inventory says `streamedSettings`,
   * `settings` may be left out here and sent ahead of the prompt.
   */
  z.object({ type: z.literal('chat'), engine: z.string(), settings: chatSettings.optional() }),
  /** Takes a JSON list of texts. Answers with an EmbedSummary as JSON, then all vectors as float32. */
  z.object({ type: z.literal('embed'), ...target, dimensions: z.int().optional(), truncate: z.boolean().optional() }),
  /** Loads a model. */
  z.object({ type: z.literal('warm'), ...target }),
  /** Takes a ToolRequest as JSON. Answers with a ToolResult as JSON. */
  z.object({ type: z.literal('tool') }),
  /** Takes a file, whose `name` only tells its kind. Answers with a DocumentText as JSON, of `mostBytes` at most. */
  z.object({ type: z.literal('read'), name: z.string(), mostBytes: z.number() }),
])

export const toGateway = z.discriminatedUnion('type', [
  /** The first message, and again after each change. */
  z.object({ type: z.literal('inventory'), inventory }),
  z.object({ type: z.literal('pong') }),
])

export const toDaemon = z.discriminatedUnion('type', [
  /** After a stream's first token, later ones may wait `batchMs` for company. */
  z.object({ type: z.literal('welcome'), batchMs: z.number() }),
  /** Asks a silent daemon whether it is awake. */
  z.object({ type: z.literal('ping') }),
  /** While the gate is shut, the daemon holds the embedding slices that it has. */
  z.object({ type: z.literal('gate'), open: z.boolean() }),
  /** Lets one starved slice through a shut gate. */
  z.object({ type: z.literal('pass') }),
])

const tokens = z.number().nonnegative()
export const eventBatch: z.ZodType<ChatEvent[]> = z.array(
  z.discriminatedUnion('type', [
    z.object({ type: z.literal('text'), text: z.string() }),
    z.object({ type: z.literal('reasoning'), text: z.string() }),
    z.object({ type: z.literal('call'), id: z.string(), name: z.string(), arguments: z.string() }),
    z.object({ type: z.literal('progress') }),
    z.object({
      type: z.literal('finish'),
      reason: z.enum(['stop', 'length', 'tool_calls', 'content_filter']),
      usage: z.object({ prompt: tokens, completion: tokens, cached: tokens.optional() }),
      stop: z.string().optional(),
      odds: z
        .array(z.object({ token: z.string(), logprob: z.number() }))
        .optional()
        .catch(undefined),
    }),
  ]),
)

/** `ms` is the engine's own time, without the wait at the gate or on the network. */
export const embedSummary = z.object({ tokens, ms: z.number().nonnegative() })
export const embedInputs = z.array(z.string())

export const toolRequest = z.object({
  server: z.string(),
  tool: z.string(),
  arguments: z.string(),
  /** Whom it is for: a person's id, and after a slash any end user. */
  person: z.string().optional(),
  /** The result is cut where it arises, so that the tunnel carries only what the model will see. */
  maxChars: z.int().positive(),
  /** A folder to compare before and after the call. */
  watch: z.string().optional(),
})
export const toolResult = z.object({
  text: z.string(),
  failed: z.boolean(),
  /** Whether a file in the watched folder changed. Unset if that could not be checked. */
  changed: z.boolean().optional(),
  /** Of a library: those that `text` holds. */
  passages: z.array(foundPassage).optional(),
})

export const failure = z.object({
  code: z.string(),
  message: z.string(),
  param: z.string().optional(),
  problem: z.string().max(64).optional(),
})

export type Operation = z.infer<typeof operation>
export type ToGateway = z.infer<typeof toGateway>
export type ToDaemon = z.infer<typeof toDaemon>
export type ToolRequest = z.infer<typeof toolRequest>
export type ToolResult = z.infer<typeof toolResult>
