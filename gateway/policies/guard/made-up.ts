import { isObject, tryParse } from '../../../shared/json.ts'
import { contains, scanned } from '../../../shared/work.ts'
import type { CheckedCall } from './calls.ts'
import type { History } from './history.ts'

/** Shorter runs are amounts, years and times, which a correction may well convert. */
const IDENTIFIER = /\d{5,}/g

const identifiersIn = (value: unknown) => (typeof value === 'string' && value.match(IDENTIFIER)) || []

/**
 * Told that "318806" lacks its prefix, a small model may send "ORD-987654", which fits the pattern.
 * This gives such a correction a problem: it has swapped the user's number for one that nobody wrote.
 */
export function withoutMadeUpIds(fresh: CheckedCall, earlier: CheckedCall[], history: History): CheckedCall {
  const now = tryParse(fresh.call.arguments)
  if (fresh.problem || !isObject(now)) return fresh
  const known = scanned(history.userWords + history.otherWords).replace(/(?<=\d)[ -](?=\d)/g, '')
  for (const { problem, tool, call } of earlier) {
    const before = tryParse(scanned(call.arguments))
    if (!problem || tool !== fresh.tool || !isObject(before)) continue
    for (const [key, value] of Object.entries(now)) {
      const given = identifiersIn(before[key]).find((digits) => contains(known, digits))
      const isMadeUp = identifiersIn(value).some((digits) => !contains(known, digits.replace(/^0+/, '')))
      if (given && isMadeUp && !String(value).includes(given))
        return { ...fresh, problem: `in ${call.name}, ${key} must keep the number ${given} from the request` }
    }
  }
  return fresh
}
