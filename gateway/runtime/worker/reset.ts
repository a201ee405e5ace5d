// Cloudflare can reset the object at any moment, and only the Worker in front of it is left to say so.
import { Fault } from '../../../shared/faults.ts'
import { streamErrorFor } from '../../api/dialects/any-api.ts'
import { asFullStore } from './storage.ts'

/** The object answers its own failures, so a throw means that it was reset or not reached. */
export const resetFault = (cause: unknown) =>
  asFullStore(cause) ?? new Fault('gateway_restarted', undefined, { retryAfter: 2 })

/** A stream that a reset cuts would otherwise look finished. workerd pipes it without running our code. */
export function endingInErrorIfCut(request: Request, response: Response): Response {
  const errorText = streamErrorFor(request, response)
  if (!errorText || !response.body) return response
  const { readable, writable } = new IdentityTransformStream()
  response.body
    .pipeTo(writable, { preventAbort: true })
    .catch(async (cause) => {
      const writer = writable.getWriter()
      await writer.write(new TextEncoder().encode(errorText(resetFault(cause))))
      await writer.close()
    })
    // The caller has left.
    .catch(() => {})
  return new Response(readable, response)
}
