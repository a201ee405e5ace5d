// Anthropic and Ollama carry tool arguments as objects, where JSON.parse would round a long id to 16 digits.
import { isObject } from './fields.ts'

type Reviver = (this: object, key: string, value: unknown, context: { source: string }) => unknown

/** JSON source text access, which Node 22 and workerd have and TypeScript's library lacks. */
const json = JSON as unknown as { parse(text: string, reviver: Reviver): unknown; rawJSON(text: string): unknown }

const LONG_NUMBER = /[:,[]\s*-?[\d.]{16}/
const longNumbers = new WeakMap<object, Map<string, string>>()

/** Like `JSON.parse`, but `exactText` can then write any part of the result with all its digits. */
export function parseExact(text: string): unknown {
  if (!LONG_NUMBER.test(text)) return JSON.parse(text)
  return json.parse(text, function (key, value, { source }) {
    if (typeof value === 'number' && String(value) !== source)
      longNumbers.set(this, (longNumbers.get(this) ?? new Map()).set(key, source))
    return value
  })
}

export const exactText = (value: object) =>
  JSON.stringify(value, function (this: object, key, member) {
    const source = longNumbers.get(this)?.get(key)
    return source ? json.rawJSON(source) : member
  })

/**
 * A call's arguments as an object that `JSON.stringify` writes with the model's own numbers.
 * Other text gets this far only with the guard off, and is wrapped so that the caller still sees it.
 */
export function argumentsObject(text: string): object {
  try {
    if (isObject(JSON.parse(text || '{}')))
      return json.parse(text || '{}', (_, value, { source }) =>
        typeof value === 'number' ? json.rawJSON(source) : value,
      ) as object
  } catch {}
  return { arguments: text }
}
