import { tryParse } from '../../../../shared/json.ts'
import { type Cursor, NO } from './cursor.ts'

/** Gemma's delimiters, between which nothing is escaped. */
const RAW_QUOTES = ['<|"|>', '<escape>']
const CLOSING: Record<string, string> = { '"""': '"""', "'''": "'''", '"': '"', "'": "'", '“': '”' }
const QUOTES = Object.keys(CLOSING)
const ESCAPE = /\\(u[0-9a-fA-F]{4}|.)/gs
const CONTROLS: Record<string, string> = { n: '\n', t: '\t', r: '\r', b: '\b', f: '\f' }
const SELF = `"'\\/`
const WINDOWS_PATH = /^([A-Za-z]:|\.{1,2}|%\w+%)\\[^\\]/

/** Undefined if no string starts here. */
export function readString(cursor: Cursor): string | undefined {
  const raw = cursor.eat(...RAW_QUOTES)
  if (raw) return cursor.until(raw)
  const quote = CLOSING[cursor.eat(...QUOTES) ?? '']
  if (!quote) return undefined
  const start = cursor.at
  do cursor.until(quote)
  while (isEscaped(cursor.text, cursor.at - quote.length))
  return unescaped(cursor.text.slice(start, cursor.at - quote.length))
}

function isEscaped(text: string, at: number): boolean {
  let slashes = 0
  while (text[at - slashes - 1] === '\\') slashes++
  return slashes % 2 === 1
}

function unescaped(body: string): string {
  if (!body.includes('\\')) return body
  const strict = tryParse(`"${body}"`)
  if (typeof strict === 'string') return strict
  const escapes = Array.from(body.matchAll(ESCAPE), ([, escaped = '']) => escaped)
  const isControl = (escaped: string) => escaped in CONTROLS || escaped.length > 1
  if (escapes.some((escaped) => !isControl(escaped) && !SELF.includes(escaped))) {
    // The model forgot to escape, so in D:\Scans\tax the \t is no tab. Outside a path there is no telling.
    if (WINDOWS_PATH.test(body)) return body.replaceAll('\\\\', '\\')
    if (escapes.some((escaped) => isControl(escaped) || escaped === '\\')) throw NO
  }
  return body.replace(ESCAPE, (whole, escaped: string) => {
    if (escaped.length > 1) return String.fromCharCode(Number.parseInt(escaped.slice(1), 16))
    return CONTROLS[escaped] ?? (SELF.includes(escaped) ? escaped : whole)
  })
}
