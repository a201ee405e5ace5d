// Anthropic and Ollama carry tool arguments as objects, where JSON.parse would round a long id to 16 digits.
import { sourceJson as json } from '../../../../shared/json.ts'

const LONG_NUMBER = /[:,[]\s*-?[\d.]{16}/
const longNumbers = new WeakMap<object, Map<string, string>>()

/** Like `JSON.parse`, but `exactText` can then write any part of the result with all its digits. */
export function parseKeepingDigits(text: string): unknown {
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
