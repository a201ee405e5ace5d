import { signal } from '@preact/signals'
import { APP_HEADER } from '../shared/api/conversations.ts'

export const signedOut = signal(false)

export class ApiError extends Error {
  /** 0 if the gateway was not reached. */
  readonly status: number

  constructor(status: number, message: string) {
    super(message)
    this.status = status
  }
}

export async function send(method: string, path: string, body?: unknown, signal?: AbortSignal): Promise<Response> {
  const isFile = body instanceof Blob
  const headers = { [APP_HEADER]: '1', 'content-type': isFile ? 'application/octet-stream' : 'application/json' }
  const response = await fetch(path, { method, headers, body: isFile ? body : JSON.stringify(body), signal }).catch(
    () => {
      throw new ApiError(0, "Can't reach home. Check your connection.")
    },
  )
  if (response.ok) return response
  if (response.status === 401) signedOut.value = true
  const reply = await response.json().catch(() => undefined)
  throw new ApiError(response.status, reply?.error?.message ?? `Something went wrong (${response.status}).`)
}

export const api = async <T = unknown>(method: string, path: string, body?: unknown): Promise<T> =>
  (await send(method, path, body)).json()
