// A call's arguments, as a person reads them.
import { diffLines } from 'diff'
import { isObject, type JsonObject, numberSource, parseExact, tryParse } from './json.ts'
import { startOf } from './mcp/cut.ts'

export interface Field {
  name: string
  /** In a diff, each line starts with "+", "-" or a space. */
  text: string
  isDiff?: true
}

/** Names of fields that say what a call is about, the surest first. */
const TARGET_NAMES = [
  /(path|file|file_?name|dir|directory|folder|source|destination|url|uri)s?$/i,
  /^(to|recipients?|target|entity|device)$|(^|_)(id|name|title|key)s?$|[a-z](Id|Name)s?$/,
]
const TARGET_CHARACTERS = 200
const MOST_CHANGED_LINES = 300
/** Characters that show as nothing, reorder their neighbours or steer a terminal. */
const HIDDEN = /[\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]|(?![\n\t])\p{Cc}/gu

const visible = (text: string) =>
  text.replace(HIDDEN, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`)

/** Undefined for a list or an object. */
function textOf(value: unknown): string | undefined {
  if (typeof value === 'string') return visible(value)
  return numberSource(value) ?? (typeof value === 'object' && value !== null ? undefined : String(value))
}

function argumentsIn(text: string): JsonObject {
  const value = tryParse(text, parseExact)
  return isObject(value) ? value : {}
}

/** With no telling name, the first short value stands in. */
function targetNames(all: JsonObject): string[] {
  const names = Object.keys(all).filter((name) => [all[name]].flat().every(textOf))
  const found = TARGET_NAMES.map((pattern) => names.filter((name) => pattern.test(name))).find((some) => some.length)
  const isShort = (name: string) => /^.{1,80}$/s.test(textOf(all[name]) ?? '')
  if (!found) return names.filter(isShort).sort().slice(0, 1)
  // Keys may come sorted, and a move reads from its source.
  return found.sort((a, b) => Number(/^dest/i.test(a)) - Number(/^dest/i.test(b)))
}

/** What a call is about, in one short line. Of a long path it keeps the end. */
export function targetOf(text: string): string | undefined {
  const all = argumentsIn(text)
  const values = targetNames(all).map((name) => [all[name]].flat().map(textOf).join(', '))
  const line = values.join(' → ').replace(/\s+/g, ' ')
  return line.length > TARGET_CHARACTERS ? `…${line.slice(-TARGET_CHARACTERS).toWellFormed()}` : line || undefined
}

/** Every argument in full, the target's first. */
export function fieldsOf(text: string): Field[] {
  const all = argumentsIn(text)
  const first = Object.fromEntries(targetNames(all).map((name) => [name, all[name]]))
  return membersOf({ ...first, ...all }, '')
}

function fieldsIn(value: unknown, name: string): Field[] {
  const text = textOf(value)
  if (text !== undefined) return [{ name, text }]
  if (!Object.keys(value as object).length) return [{ name, text: JSON.stringify(value) }]
  if (!Array.isArray(value)) return membersOf(value as JsonObject, `${name}: `)
  const items = value.map(textOf)
  if (items.every((item) => item && !item.includes('\n'))) return [{ name, text: `• ${items.join('\n• ')}` }]
  return value.flatMap((item, index) => fieldsIn(item, `${name} ${index + 1}`))
}

/** Two texts named like `oldText` and `newText` are an edit. */
function membersOf(object: JsonObject, prefix: string): Field[] {
  const isEdit = (rest: string) => ['old', 'new'].every((age) => typeof object[age + rest] === 'string')
  return Object.entries(object).flatMap(([key, value]): Field[] => {
    const [, age, rest = ''] = /^(old|new)(.*)$/s.exec(key) ?? []
    if (!age || !isEdit(rest)) return fieldsIn(value, prefix + visible(key))
    if (age === 'new') return []
    const name = `${prefix}${visible(`${key} → new${rest}`)}`
    return [{ name, text: diffOf(visible(String(value)), visible(String(object[`new${rest}`]))), isDiff: true }]
  })
}

function diffOf(before: string, after: string): string {
  const options = { maxEditLength: MOST_CHANGED_LINES }
  const changes = diffLines(`${before}\n`, `${after}\n`, options) ?? [
    { value: `${before}\n`, added: false, removed: true },
    { value: `${after}\n`, added: true, removed: false },
  ]
  const lines = changes.flatMap(({ value, added, removed }) => {
    const sign = added ? '+' : removed ? '-' : ' '
    return `${sign} ${value.slice(0, -1).replaceAll('\n', `\n${sign} `)}`
  })
  return lines.join('\n')
}

/** The arguments in at most `limit` characters, still as JSON and with their target. */
export function abridged(text: string, limit: number): string {
  if (text.length <= limit) return text
  const all = argumentsIn(text)
  const targets = targetNames(all)
  const share = Math.floor(limit / 2 / (Object.keys(all).length || 1))
  const shortened = Object.entries(all).map(([name, value]) => {
    const whole = typeof value === 'string' ? value : JSON.stringify(value)
    const room = targets.includes(name) ? Math.max(share, TARGET_CHARACTERS) : share
    return [name, whole.length > room ? `${startOf(whole, room)}…` : value] as const
  })
  const tries = [shortened, shortened.filter(([name]) => targets.includes(name))]
  return tries.map((each) => JSON.stringify(Object.fromEntries(each))).find(({ length }) => length <= limit) ?? '{}'
}
