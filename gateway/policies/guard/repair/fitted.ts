import type { JsonSchema } from '../../../../shared/chat.ts'
import { parseExact, tryParse } from '../../../../shared/json.ts'
import { checkAgainst } from '../../../../shared/schema/validate.ts'
import type { History } from '../history.ts'
import { copiedDescription } from './echo.ts'
import { Mender } from './mender.ts'
import { mayHaveDrifted, undrifted } from './script-drift.ts'

export type Fitted = { json: string; repairs: string[]; problems?: undefined } | { problems: string[] }

/** Checks JSON text against a schema. What fits comes back byte for byte, and a repair faces the same check. */
export function fitted(json: string, schema: JsonSchema, history: History, toolName?: string): Fitted {
  const problemsOf = (text: string) => {
    const value = tryParse(text)
    if (value === undefined) return ['it is not valid JSON']
    const issues = checkAgainst(schema, value).map(({ message }) => message)
    const copied = issues.length ? undefined : copiedDescription(value, schema, schema, history)
    return copied ? [`${copied.join('.')} holds the schema's description, and needs the actual value`] : issues
  }
  if (!problemsOf(json).length) return { json, repairs: [] }
  const mender = new Mender(schema, history, toolName)
  const mended = JSON.stringify(mender.mend(tryParse(json, parseExact), schema)) ?? ''
  const problems = problemsOf(mended)
  return problems.length ? { problems } : { json: mended, repairs: [...mender.repairs] }
}

/** Valid arguments with the user's own spelling restored, if that changes them and they stay valid. */
export function withUsersScript(json: string, schema: JsonSchema, history: History): string | undefined {
  if (!mayHaveDrifted(json)) return undefined
  const value = parseExact(json)
  const restored = JSON.stringify(undrifted(value, history))
  const isBetter = restored !== JSON.stringify(value) && !checkAgainst(schema, JSON.parse(restored)).length
  return isBetter ? restored : undefined
}
