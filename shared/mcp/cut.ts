import { parseStructure } from '../json.ts'

/** Enough to hold the longest emoji sequence that may straddle a cut. */
const LOOKAHEAD = 32

let segmenter: Intl.Segmenter | undefined

/** Shortens a result to `limit` characters, and then adds a line that says what is missing. */
export function cutResult(text: string, limit: number): string {
  if (text.length <= limit) return text
  const structure = parseStructure(text)
  return (structure && cutJson(structure, limit)) || cutText(text, limit)
}

/** The same without regard to JSON, for text that is too long or too foreign to be parsed. */
export function cutText(text: string, limit: number): string {
  if (text.length <= limit) return text
  const start = startOf(text, limit)
  return `${start}\n[Cut: these are the first ${start.length} of ${text.length} characters.]`
}

/** At most `limit` UTF-16 units, never ending inside a character. */
export function startOf(text: string, limit: number): string {
  if (text.length <= limit) return text
  segmenter ??= new Intl.Segmenter()
  const straddler = segmenter.segment(text.slice(0, limit + LOOKAHEAD)).containing(limit)
  return text.slice(0, straddler?.index)
}

/** Drops the indentation, and then whole items from the end of the largest list. */
function cutJson(structure: object, limit: number): string | undefined {
  const compact = JSON.stringify(structure)
  if (compact.length <= limit) return compact
  const list = largestList(structure)
  if (!list) return undefined
  const items = list.splice(0)
  let room = limit - JSON.stringify(structure).length + 1
  for (const item of items) {
    room -= JSON.stringify(item).length + 1
    if (room < 0) break
    list.push(item)
  }
  if (!list.length) return undefined
  return `${JSON.stringify(structure)}\n[Cut: these are the first ${list.length} of ${items.length} items.]`
}

/** Lists often come wrapped, as in `{"data": {"items": [...]}}`. */
function largestList(value: unknown, wrappers = 3): unknown[] | undefined {
  if (Array.isArray(value)) return value
  if (typeof value !== 'object' || value === null || !wrappers) return undefined
  const sized = Object.values(value).map((member) => ({ member, size: JSON.stringify(member).length }))
  return largestList(sized.sort((a, b) => b.size - a.size)[0]?.member, wrappers - 1)
}
