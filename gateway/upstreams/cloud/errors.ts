// What a failed request to a provider means.
import { APIConnectionError, APIError } from 'openai/error'
import { Fault } from '../../../shared/faults.ts'
import { log } from '../../../shared/log.ts'
import type { Provider } from './provider.ts'

const ACCOUNT_PAUSE_MS = 10 * 60_000
const RATE_PAUSE_MS = 2000

/** The provider's words, if it found fault with the request's fields. */
export const complaintOf = (error: unknown) =>
  error instanceof APIError && [400, 404, 422].includes(error.status ?? 0)
    ? `${error.param} ${error.message}`
    : undefined

/** The provider refused the request or dropped the connection, and so will not bill it. */
export const wasNotServed = (error: unknown) =>
  error instanceof APIConnectionError || (error instanceof APIError && error.status !== undefined)

/** Also pauses the provider, where the error asks for that. */
export function providerFault(error: unknown, { pace, config }: Provider): Fault {
  if (error instanceof Fault) return error
  if (!(error instanceof APIError) || error instanceof APIConnectionError)
    return new Fault('cloud_error', 'The connection to the cloud provider failed.')
  const { status, code, type, headers } = error
  log.warn('the cloud provider answered {status}', { status })
  // These messages are ours, since the provider's may quote the key.
  if (status === 401) return pace.pause(ACCOUNT_PAUSE_MS, 'The cloud provider refused the key.')
  if (status === 402 || type === 'insufficient_quota' || code === 'insufficient_quota')
    return pace.pause(ACCOUNT_PAUSE_MS, 'The account at the cloud provider is out of credit.')
  const wait = retryAfterMs(headers) ?? (status === 429 ? RATE_PAUSE_MS : undefined)
  if (wait !== undefined) return pace.pause(wait, 'The cloud provider asked us to wait.')
  if (code === 'context_length_exceeded') return new Fault('context_length_exceeded')
  const message = `The cloud provider answered: ${error.message.replaceAll(config.apiKey, '[key]')}`
  return new Fault(status === 400 ? 'bad_request' : 'cloud_error', message)
}

/** Retry-After holds seconds or a date. */
function retryAfterMs(headers: Headers | undefined): number | undefined {
  const text = headers?.get('retry-after') ?? ''
  const ms = Number(headers?.get('retry-after-ms')) || Number(text) * 1000 || Date.parse(text) - Date.now()
  return ms > 0 ? ms : undefined
}
