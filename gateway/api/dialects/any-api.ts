import { faultResponse } from '../http/errors.ts'
import { anthropicError } from './anthropic/errors.ts'
import { allowOrigin } from './cors.ts'
import { ollamaError } from './ollama/dialect.ts'
import { openAiError } from './openai/errors.ts'

/** An error in the form of the API that a request was for, where the request never reached that API's route. */
export function faultFor({ url, headers }: Request, error: unknown): Response {
  const path = new URL(url).pathname.replace(/^\/k\/[^/]+/, '')
  const form = path.startsWith('/api/') ? ollamaError : path.startsWith('/v1/messages') ? anthropicError : openAiError
  return allowOrigin(headers.get('origin'), faultResponse(error, { error: form }))
}
