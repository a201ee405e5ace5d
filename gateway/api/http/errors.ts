import { type Fault, toFault } from '../../../shared/faults.ts'
import { logFault } from '../../../shared/log.ts'

export function jsonResponse(value: unknown, headers?: Record<string, string>, status = 200): Response {
  return new Response(JSON.stringify(value), { status, headers: { 'content-type': 'application/json', ...headers } })
}

export function faultResponse(error: unknown, dialect: { error(fault: Fault): unknown }): Response {
  const fault = toFault(error)
  logFault(fault)
  const { retryAfter, headers } = fault.details
  const wait = retryAfter !== undefined && { 'retry-after': String(Math.max(1, Math.ceil(retryAfter))) }
  return jsonResponse(dialect.error(fault), { ...wait, ...headers }, fault.status)
}
