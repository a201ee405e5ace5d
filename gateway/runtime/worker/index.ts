import { Fault } from '../../../shared/faults.ts'
import { faultFor } from '../../api/dialects/any-api.ts'
import { bodyTooLarge, MAX_BODY_BYTES } from '../../api/http/body-limit.ts'
import type { Env } from './household.ts'

export { Household } from './household.ts'

/** A Worker gets 10 ms of CPU on the free plan, so it only forwards. */
export default {
  async fetch(request, env) {
    if (!env.HEARTHGATE_ADMIN_KEY) return faultFor(request, new Fault('setup', 'Set the secret HEARTHGATE_ADMIN_KEY.'))
    if (Number(request.headers.get('content-length')) > MAX_BODY_BYTES) return faultFor(request, bodyTooLarge())
    try {
      return await env.HOUSEHOLD.getByName('household').fetch(request)
    } catch {
      // The object answers its own failures, so a throw means that it was reset or not reached.
      return faultFor(request, new Fault('gateway_restarted', undefined, { retryAfter: 2 }))
    }
  },
} satisfies ExportedHandler<Env>
