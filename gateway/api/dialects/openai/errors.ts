import type { Fault } from '../../../../shared/faults.ts'
import { faultResponse } from '../../http/errors.ts'

const TYPES: Record<number, string> = { 401: 'authentication_error', 403: 'permission_error', 429: 'rate_limit_error' }

export function openAiError({ message, status, code, details }: Fault) {
  const type = TYPES[status] ?? (status < 500 ? 'invalid_request_error' : 'server_error')
  return { error: { message, type, param: details.param ?? null, code }, hearthgate: details.report }
}

/** Also the form of every error outside the client APIs. */
export const openAiFault = (error: unknown) => faultResponse(error, { error: openAiError })
