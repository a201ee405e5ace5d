import { NODE_STEPS, scanned, spend } from './work.ts'

export type JsonObject = Record<string, unknown>

type Reviver = (this: object, key: string, value: unknown, context: { source: string }) => unknown

/** JSON source text access, which Node 22 and workerd have and TypeScript's library lacks. */
export const sourceJson = JSON as unknown as {
  parse(text: string, reviver: Reviver): unknown
  rawJSON(text: string): unknown
  isRawJSON(value: unknown): value is { rawJSON: string }
}

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !sourceJson.isRawJSON(value)

/** A number that `JSON.stringify` writes back as it came, be it a 64-bit id. */
export const exactNumber = (source: string) =>
  String(Number(source)) === source ? Number(source) : sourceJson.rawJSON(source)

/** The digits of a number, exact or plain. */
export const numberSource = (value: unknown) =>
  typeof value === 'number' ? String(value) : sourceJson.isRawJSON(value) ? value.rawJSON : undefined

export const parseExact = (text: string): unknown =>
  sourceJson.parse(text, (_, value, { source }) => (typeof value === 'number' ? exactNumber(source) : value))

/** Undefined if the text is not JSON. */
export function tryParse(text: string, parse: (text: string) => unknown = JSON.parse): unknown {
  try {
    return parse(text)
  } catch {
    return undefined
  }
}

/** The object or list that `text` holds, if it holds one. */
export const parseStructure = (text: string) =>
  /^\s*[[{]/.test(text) ? (tryParse(text, parseExact) as object | undefined) : undefined

/** A call's arguments as an object. Other text, such as a call that was cut off, is wrapped so that it is still seen. */
export function argumentsObject(text: string): object {
  const value = tryParse(text || '{}', parseExact)
  return isObject(value) ? value : { arguments: text }
}

/** The same text for equal values, whatever the order of their keys. */
export const canonical = (value: unknown) =>
  scanned(
    JSON.stringify(value, (_, member) => {
      spend(NODE_STEPS / 5)
      return isObject(member) ? Object.fromEntries(Object.entries(member).sort(([a], [b]) => (a < b ? -1 : 1))) : member
    }) ?? '',
  )

/** `String(value)` throws for an object that has a member named `toString`. */
export const asText = (value: unknown) => (typeof value === 'object' ? JSON.stringify(value) : String(value))
