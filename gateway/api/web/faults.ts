import type { Context } from 'hono'
import { APP_HEADER } from '../../../shared/api/conversations.ts'
import type { Fault } from '../../../shared/faults.ts'
import { openAiError, openAiFault } from '../dialects/openai/errors.ts'
import type { AppEnv } from '../http/env.ts'
import { faultResponse } from '../http/errors.ts'
import { noteRefusal } from '../refusals.ts'

const withProblem = (fault: Fault) => ({ ...openAiError(fault), problem: fault.problem })

/** The web app is also given a code and values, which it puts into its person's language. */
export function appFault(error: unknown, c: Context<AppEnv>): Response {
  noteRefusal(c, error)
  return c.req.header(APP_HEADER) ? faultResponse(error, { error: withProblem }) : openAiFault(error)
}
