import type { Fault } from '../../../../shared/faults.ts'

const TYPES: Record<number, string> = {
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  503: 'overloaded_error',
  504: 'timeout_error',
}

export function anthropicError({ status, code, message, details }: Fault) {
  const type = TYPES[status] ?? (status < 500 ? 'invalid_request_error' : 'api_error')
  // Claude Code compacts its history when it reads these words.
  const cue = code === 'context_length_exceeded' ? 'prompt is too long: ' : ''
  return { type: 'error', error: { type, message: cue + message, code }, request_id: null, hearthgate: details.report }
}
