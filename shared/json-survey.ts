// Parsing can make thirty times a text's size in objects, so JSON from a caller is measured first.
import { Fault } from './faults.ts'

const MAX_NESTING = 64
/** V8 hashes a very long string by its length alone, so a table of them takes quadratic time. */
export const MAX_KEY_CHARACTERS = 8192
const COLON = /\s*:/y
export const MAX_VALUES = 200_000

export interface Survey {
  /** About how many objects, lists and plain values it holds. */
  values: number
  /** Where the list under the top-level key `messages` starts and ends. */
  messages?: [start: number, end: number]
}

/** Throws past the bounds. `what` names the text in the error. */
export function surveyJson(text: string, what: string, maxNesting = MAX_NESTING): Survey {
  const survey: Survey = { values: 1 }
  let depth = 0
  let key = ''
  let start = 0
  for (let at = 0; at < text.length; at++) {
    const char = text[at]
    if (char === '"') {
      const opening = at
      at = closingQuote(text, at)
      if (at - opening - 1 > MAX_KEY_CHARACTERS && isKeyEnd(text, at))
        throw new Fault('bad_request', `${what} has a key of more than ${MAX_KEY_CHARACTERS} characters.`)
      if (depth === 1) key = text.slice(opening + 1, at)
    } else if (char === ',') survey.values++
    else if (char === '{' || char === '[') {
      if (text[at + 1] !== '}' && text[at + 1] !== ']') survey.values++
      if (++depth === 2) start = at
      if (depth > maxNesting) throw new Fault('bad_request', `${what} is nested more than ${maxNesting} levels deep.`)
    } else if ((char === '}' || char === ']') && --depth === 1) {
      // An escaped key may spell the same name, and the last one counts.
      if (key === 'messages') survey.messages = [start, at + 1]
      else if (key.includes('\\')) survey.messages = undefined
      key = ''
    }
    if (survey.values > MAX_VALUES) throw tooManyValues(what)
  }
  return survey
}

export const tooManyValues = (what: string) =>
  new Fault('too_large', `${what} holds more than ${MAX_VALUES.toLocaleString('en')} JSON values.`)

function isKeyEnd(text: string, quote: number): boolean {
  COLON.lastIndex = quote + 1
  return COLON.test(text)
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let slashes = 0
    while (text[at - slashes - 1] === '\\') slashes++
    if (slashes % 2 === 0) return at
  }
  return text.length
}
