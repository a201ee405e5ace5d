import type * as z from 'zod'
import { Fault } from '../faults.ts'

const encoder = new TextEncoder()
const decoder = new TextDecoder()

export const packText = (json: string) => encoder.encode(json)

export const pack = (value: unknown) => packText(JSON.stringify(value))

export function unpack<T>(schema: z.ZodType<T>, bytes: Uint8Array | undefined): T {
  try {
    return schema.parse(JSON.parse(decoder.decode(bytes)))
  } catch {
    throw new Fault('protocol_error')
  }
}
