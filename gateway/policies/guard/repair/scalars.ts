import type { JsonSchema } from '../../../../shared/chat.ts'
import { asText, numberSource } from '../../../../shared/json.ts'
import { NODE_STEPS, scanned, spend } from '../../../../shared/work.ts'
import { numberIn } from '../text/literal.ts'
import type { Mending } from './mending.ts'

const TRUTHS = new Map([
  ...['true', 'yes', '1'].map((word) => [word, true] as const),
  ...['false', 'no', '0'].map((word) => [word, false] as const),
])

/** A model's ways of saying "nothing here". */
export const isBlank = (value: unknown) =>
  value === null || (typeof value === 'string' && /^(null|none|undefined)?$/i.test(value.trim()))

/** A sign or a decimal point is no separator. */
const choiceSpelling = (text: string) =>
  scanned(text)
    .trim()
    .toLowerCase()
    .replace(/(?<=\p{L})[\s_-]+(?=\p{L})/gu, '_')

export function mendScalar(mender: Mending, given: unknown, schema: JsonSchema): unknown {
  const single = Array.isArray(given) && given.length === 1 && typeof given[0] !== 'object'
  const value = retyped(single ? given[0] : given, schema.type)
  if (typeof given === 'number' && typeof value === 'string' && lostZeros(value, mender.history.userWords)) return given
  if (value !== given) mender.note('type', value)
  const text = typeof value === 'string' ? value : numberSource(value)
  if (text === undefined) return value

  const choices = 'const' in schema ? [schema.const] : schema.enum
  if (Array.isArray(choices)) {
    spend(choices.length / 8)
    if (choices.includes(value)) return value
    spend(choices.length * NODE_STEPS)
    const written = choiceSpelling(text)
    const alike = choices.filter((choice) => choiceSpelling(asText(choice)) === written)
    return alike.length === 1 ? mender.note('enum', alike[0]) : value
  }
  if (typeof value !== 'string' || !(schema.pattern || schema.format) || mender.fits(value, schema)) return value
  const trimmed = value.trim()
  if (mender.fits(trimmed, schema)) return mender.note('pattern', trimmed)
  const recased = [trimmed.toUpperCase(), trimmed.toLowerCase()].filter((each) => mender.fits(each, schema))
  return recased.length === 1 ? mender.note('pattern', recased[0]) : value
}

/** A PIN of 007 that came as the number 7 is not the text "7". */
function lostZeros(digits: string, userWords: string): boolean {
  const written: string[] = scanned(userWords).match(/\+?\d+(\.\d+)?/g) ?? []
  spend(written.length * 4)
  return !written.includes(digits) && written.some((each) => Number(each) === Number(digits))
}

function retyped(value: unknown, type: unknown): unknown {
  const digits = numberSource(value)
  if (type === 'string') return digits ?? value
  const text = typeof value === 'string' ? value.trim() : digits
  if (text === undefined) return value
  if (type === 'boolean') return TRUTHS.get(text.toLowerCase()) ?? value
  if (type === 'null') return /^(null|none)$/i.test(text) ? null : value
  if (digits !== undefined || (type !== 'number' && type !== 'integer')) return value
  // In many countries "1.000" is a thousand.
  if (type === 'integer' && /\.\d{3}$/.test(text)) return value
  return numberIn(type === 'integer' ? text.replace(/\.0+$/, '') : text) ?? value
}
