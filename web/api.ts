import { signal } from '@preact/signals'
import { APP_HEADER } from '../shared/api/conversations.ts'
import type { Problem } from '../shared/faults.ts'

/** A line can die without a sound, so no request waits for ever. A large body gets more time. */
const PATIENCE_MS = 10_000
const SLOWEST_BYTES_A_MS = 10

export const signedOut = signal(false)

/** Anything that people are told went wrong. */
export class Trouble extends Error {
  readonly problem: Problem
  /** 0 if the gateway did not answer. */
  status = 0
  /** When a limit lets the person go on. */
  retryAt?: number

  constructor(problem: Problem) {
    super(problem.code)
    this.problem = problem
  }

  /** The same request may work in a moment. */
  get isPassing(): boolean {
    return this.status === 0 || this.status >= 500
  }
}

export const toTrouble = (error: unknown) => (error instanceof Trouble ? error : new Trouble({ code: 'internal' }))

function unreachable(): never {
  throw new Trouble({ code: 'unreachable' })
}

export async function send(method: string, path: string, body: Blob | string | undefined, signal: AbortSignal) {
  const type = body instanceof Blob ? 'application/octet-stream' : 'application/json'
  const headers = { [APP_HEADER]: '1', 'content-type': type }
  const response = await fetch(path, { method, headers, body, signal }).catch(unreachable)
  if (response.ok) return response
  const { status } = response
  if (status === 401) signedOut.value = true
  // A proxy in between answers without a problem of ours.
  const reply = await response.json().catch(() => undefined)
  const wait = status === 429 && Number(response.headers.get('retry-after'))
  const trouble = new Trouble(reply?.problem ?? { code: status === 413 ? 'too_large' : 'unreachable' })
  throw Object.assign(trouble, { status, retryAt: wait ? Date.now() + 1000 * wait : undefined })
}

export async function api<T = unknown>(method: string, path: string, value?: unknown, patienceMs = PATIENCE_MS) {
  const body = value instanceof Blob ? value : JSON.stringify(value)
  const bytes = new Blob([body ?? '']).size
  const response = await send(
    method,
    path,
    body,
    AbortSignal.timeout(Math.ceil(patienceMs + bytes / SLOWEST_BYTES_A_MS)),
  )
  return (await response.json().catch(unreachable)) as T
}

/** `crypto.randomUUID` is missing on a page without HTTPS. */
export const randomId = () =>
  [...crypto.getRandomValues(new Uint8Array(12))].map((byte) => byte.toString(16).padStart(2, '0')).join('')
