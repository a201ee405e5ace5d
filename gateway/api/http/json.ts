import type { Context } from 'hono'
import type * as z from 'zod'
import { Fault } from '../../../shared/faults.ts'
import { surveyJson } from '../../../shared/json-survey.ts'
import { packText } from '../../../shared/tunnel/json.ts'
import { BYTES_A_STEP, NODE_STEPS } from '../../../shared/work.ts'
import { readBody } from './body.ts'
import { callerIfAny, holdOf } from './draw.ts'
import type { AppEnv } from './env.ts'

/** Keeping a large body as well as its parsed form would cost a Durable Object too much memory. */
const LARGEST_KEPT = 2_000_000
const BYTE_ORDER_MARK = 0xef
/** What a parsed value takes, with what the dialects make of it. */
const BYTES_A_VALUE = 150

const decoder = new TextDecoder('utf-8', { fatal: true })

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
  const user = callerIfAny(c)?.user
  const charge = (steps: number) => user && c.env.intake.work.charge(user, steps)
  charge(bytes.length / BYTES_A_STEP)
  try {
    const text = decoder.decode(bytes)
    const { values, messages: span } = surveyJson(text, 'The request body')
    holdOf(c).growTo(values * BYTES_A_VALUE)
    charge(values * 2 * NODE_STEPS)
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
