import type { Context } from 'hono'
import type * as z from 'zod'
import { concatBytes } from '../../../shared/bytes.ts'
import { Fault } from '../../../shared/faults.ts'
import { packText } from '../../../shared/tunnel/json.ts'
import { bodyTooLarge, MAX_BODY_BYTES } from './body-limit.ts'
import type { AppEnv } from './env.ts'

const MAX_NESTING = 64
/** Routes that anyone may call take only small bodies, so that strangers can't use up the bytes in flight. */
const MAX_ANONYMOUS_BYTES = 16 * 1024
/** Keeping a large body as well as its parsed form would cost a Durable Object too much memory. */
const LARGEST_KEPT = 2_000_000
const BYTE_ORDER_MARK = 0xef

const decoder = new TextDecoder('utf-8', { fatal: true })
let bytesInFlight = 0

async function readBody(c: Context<AppEnv>): Promise<Uint8Array> {
  const { connection } = c.env
  const limit = c.get('caller') || c.get('isOwner') ? MAX_BODY_BYTES : MAX_ANONYMOUS_BYTES
  if (Number(c.req.header('content-length')) > limit) throw bodyTooLarge(limit)
  const pieces: Uint8Array[] = []
  let size = 0
  try {
    await connection.read((piece) => {
      if (size + piece.length > limit) throw bodyTooLarge(limit)
      if (bytesInFlight + piece.length > connection.bytesInFlight)
        throw new Fault('overloaded', undefined, { retryAfter: 5 })
      size += piece.length
      bytesInFlight += piece.length
      pieces.push(piece)
    })
    return concatBytes(pieces.splice(0))
  } finally {
    connection.onClose(() => (bytesInFlight -= size))
  }
}

/**
 * Checks the nesting before parsing, which would spend seconds and gigabytes on a body of nothing but brackets.
 * On the way it finds where the list under `messages` starts and ends.
 */
function survey(text: string): [number, number] | undefined {
  let depth = 0
  let key = ''
  let start = 0
  let messages: [number, number] | undefined
  for (let at = 0; at < text.length; at++) {
    const char = text[at]
    if (char === '"') {
      const opening = at
      at = closingQuote(text, at)
      if (depth === 1) key = text.slice(opening + 1, at)
    } else if (char === '{' || char === '[') {
      if (++depth === 2) start = at
      if (depth > MAX_NESTING)
        throw new Fault('bad_request', `The request body is nested more than ${MAX_NESTING} levels deep.`)
    } else if ((char === '}' || char === ']') && --depth === 1) {
      // An escaped key may spell the same name, and the last one counts.
      if (key === 'messages' || key.includes('\\')) messages = key === 'messages' ? [start, at + 1] : undefined
    }
  }
  return messages
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let slashes = 0
    while (text[at - slashes - 1] === '\\') slashes++
    if (slashes % 2 === 0) return at
  }
  return text.length
}

export interface JsonBody {
  value: unknown
  /** The bytes of its field `messages`, where those are kept. */
  messagesJson?(): Uint8Array
}

export async function readJsonBody(
  c: Context<AppEnv>,
  parse: (text: string) => unknown = JSON.parse,
): Promise<JsonBody> {
  const bytes = await readBody(c)
  try {
    const text = decoder.decode(bytes)
    const span = survey(text)
    return { value: parse(text), messagesJson: span && bytesWithin(span, text, bytes) }
  } catch (error) {
    if (error instanceof Fault) throw error
    throw new Fault('bad_request', `The request body is not valid JSON: ${(error as Error).message}`)
  }
}

/** `span` is a part of `text`, which is `bytes` decoded. */
function bytesWithin([start, end]: [number, number], text: string, bytes: Uint8Array): JsonBody['messagesJson'] {
  if (bytes.length > LARGEST_KEPT || bytes[0] === BYTE_ORDER_MARK) return undefined
  const sizeOf = (part: string) => (bytes.length === text.length ? part : packText(part)).length
  return () => bytes.subarray(sizeOf(text.slice(0, start)), bytes.length - sizeOf(text.slice(end)))
}

export const readJson = async (c: Context<AppEnv>) => (await readJsonBody(c)).value

export const readBodyAs = async <T>(c: Context<AppEnv>, schema: z.ZodType<T>) => check(schema, await readJson(c))

export function check<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value)
  if (result.success) return result.data
  const [issue] = result.error.issues
  const param = issue?.path.join('.') || undefined
  throw new Fault('bad_request', `${param ?? 'The request body'}: ${issue?.message}`, { param })
}
