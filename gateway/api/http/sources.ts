// Writing a long history out again costs more than the rest of its request, so the bytes that it came as are kept.
import { pack, packText } from '../../../shared/tunnel/json.ts'

/** Keeping a large body as well as its parsed form would cost a Durable Object too much memory. */
const LARGEST_KEPT = 2_000_000
const BYTE_ORDER_MARK = 0xef

const offered = new WeakMap<object, () => Uint8Array>()
const unchanged = new WeakSet<object>()

/** `span` is where `value` stands in `text`, which is `bytes` decoded. */
export function offerSource(value: unknown, bytes: Uint8Array, text: string, span?: [number, number]): void {
  if (!span || !Array.isArray(value) || bytes.length > LARGEST_KEPT || bytes[0] === BYTE_ORDER_MARK) return
  const sizeOf = (part: string) => (bytes.length === text.length ? part : packText(part)).length
  offered.set(value, () => bytes.subarray(sizeOf(text.slice(0, span[0])), bytes.length - sizeOf(text.slice(span[1]))))
}

/** A dialect's word that it has changed nothing in `value`. Later stages make copies, and never change one in place. */
export const keepSource = (value: object) => void unchanged.add(value)

export const bytesOf = (value: object) => (unchanged.has(value) && offered.get(value)?.()) || pack(value)
