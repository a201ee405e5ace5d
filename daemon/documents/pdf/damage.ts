// pdf.js reads whatever is left of a damaged file, wrong letters included, and doesn't say so.
import { constants, inflateSync } from 'node:zlib'
import { unreadable } from '../refusals.ts'

const MAX_STREAM_BYTES = 256e6
const MAX_DICTIONARY_BYTES = 2000
const PACKED = /\/Filter\s*(?:\[\s*\/FlateDecode\s*\]|\/FlateDecode)/
/** Pictures, attachments and the like, which hold none of the pages' text. */
const IRRELEVANT = /\/(?:Subtype\s*\/Image|Type\s*\/(?:EmbeddedFile|Metadata))/

function checkStream(data: Buffer) {
  try {
    // Some writers leave the checksum out, and that flush lets them.
    inflateSync(data, { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: MAX_STREAM_BYTES })
  } catch (error) {
    throw unreadable((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE' ? 'bomb' : 'damaged')
  }
}

/** Refuses a file whose end is missing, or in which a packed stream doesn't match its checksum. */
export function checkIntact(bytes: Buffer) {
  const last = bytes.lastIndexOf('%%EOF')
  if (last < 0 || bytes.includes(' obj', last)) throw unreadable('damaged')
  // An encrypted stream can't be checked without its key.
  if (bytes.includes('/Encrypt')) return
  const text = bytes.toString('latin1')
  const opening = />>\s*stream\r?\n/g
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const end = text.indexOf('endstream', opening.lastIndex)
    if (end < 0) throw unreadable('damaged')
    const before = text.slice(Math.max(0, match.index - MAX_DICTIONARY_BYTES), match.index)
    const dictionary = before.slice(before.lastIndexOf(' obj') + 1)
    const data = bytes.subarray(opening.lastIndex, end)
    // An empty stream has only a line's end.
    if (data.length > 2 && PACKED.test(dictionary) && !IRRELEVANT.test(dictionary)) checkStream(data)
    opening.lastIndex = end
  }
}
