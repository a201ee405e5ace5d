import type { ChatSettings } from '../../../shared/chat.ts'
import { tryParse } from '../../../shared/json.ts'
import type { History } from './history.ts'
import { type Fitted, fitted } from './repair/fitted.ts'
import { literalIn } from './text/literal.ts'

const ANY_OBJECT = { type: 'object' }

/** Holds an answer to `response_format`, with the repairs that calls get. */
export function checkAnswer(text: string, format: NonNullable<ChatSettings['format']>, history: History): Fitted {
  const schema = format.type === 'schema' ? format.schema : ANY_OBJECT
  if (tryParse(text) !== undefined) return fitted(text, schema, history)
  const value = jsonAmidProse(text)
  if (value === undefined) return { problems: ['it is not one JSON value'] }
  const result = fitted(JSON.stringify(value), schema, history)
  return result.problems ? result : { ...result, repairs: ['json_syntax', ...result.repairs] }
}

/** The one value in the text. With several there is no telling which is the answer. */
function jsonAmidProse(text: string): unknown {
  const end = Math.max(text.lastIndexOf('}'), text.lastIndexOf(']'))
  const start = text.search(/[[{]/)
  // A quote or a colon after the last bracket means that the value went on, and was cut off.
  const isWhole = start >= 0 && !/^\s*[,"':]/.test(text.slice(end + 1))
  return literalIn(text) ?? (isWhole ? literalIn(text.slice(start, end + 1)) : undefined)
}
