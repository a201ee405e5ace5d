const { rawJSON } = JSON as unknown as { rawJSON(text: string): unknown }

/** Like JSON.parse, but an integer too long for a double, such as a 64-bit id, is written out again unchanged. */
export function parseExact(text: string): unknown {
  return JSON.parse(text, (_, value: unknown, context?: { source?: string }) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) && context?.source ? rawJSON(context.source) : value,
  )
}

/** The object or list that `text` holds, if it holds one. */
export function parseStructure(text: string): object | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined
  try {
    return parseExact(text) as object
  } catch {
    return undefined
  }
}
