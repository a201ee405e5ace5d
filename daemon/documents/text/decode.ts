import { unreadable } from '../refusals.ts'

const utf8 = new TextDecoder('utf-8', { fatal: true })

// biome-ignore lint/suspicious/noControlCharactersInRegex: They are what tells binary data from text.
const CONTROLS = /[\x01-\x06\x0e-\x19\x1c-\x1f]/g

/** The file's text, without a byte order mark, and with LF for CRLF. */
export function decode(bytes: Uint8Array): string {
  let text: string
  try {
    text = utf8.decode(bytes)
  } catch {
    // Text in an old encoding has no zero bytes, and UTF-16 starts with its mark.
    const isText = !bytes.includes(0) || (bytes[0] ?? 0) + (bytes[1] ?? 0) === 0xff + 0xfe
    throw unreadable(isText ? 'encoding' : 'binary')
  }
  // These pass as UTF-8: some binary data, UTF-16 without its mark, and the escapes of ISO-2022-JP.
  const controls = text.length - text.replace(CONTROLS, '').length
  if (text.includes('\0') || controls > text.length / 20) throw unreadable('binary')
  if (text.includes('\x1b$B')) throw unreadable('encoding')
  return text.replaceAll('\r\n', '\n')
}
