// Errors in the form of the API that a request was for, where that API's own route can't give them.
import type { Fault } from '../../../shared/faults.ts'
import { faultResponse } from '../http/errors.ts'
import { anthropicError } from './anthropic/errors.ts'
import { allowOrigin } from './cors.ts'
import { ollamaError } from './ollama/dialect.ts'
import { openAiError } from './openai/errors.ts'

function errorFormFor(url: string): (fault: Fault) => unknown {
  const path = new URL(url).pathname.replace(/^\/k\/[^/]+/, '')
  return path.startsWith('/api/') ? ollamaError : path.startsWith('/v1/messages') ? anthropicError : openAiError
}

export const faultFor = ({ url, headers }: Request, error: unknown): Response =>
  allowOrigin(headers.get('origin'), faultResponse(error, { error: errorFormFor(url) }))

/** Undefined unless the response is a client API's stream. */
export function streamErrorFor({ url }: Request, { headers }: Response): ((fault: Fault) => string) | undefined {
  const type = headers.get('content-type') ?? ''
  const form = errorFormFor(url)
  if (type.includes('event-stream')) return (fault) => `\n\nevent: error\ndata: ${JSON.stringify(form(fault))}\n\n`
  return type.includes('ndjson') && form === ollamaError ? (fault) => `${JSON.stringify(form(fault))}\n` : undefined
}
