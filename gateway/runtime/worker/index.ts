import { Fault } from '../../../shared/faults.ts'
import { faultFor } from '../../api/dialects/any-api.ts'
import { bodyTooLarge, MAX_BODY_BYTES } from '../../api/http/body-limit.ts'
import { WorkerConnection } from './connection.ts'
import type { Env } from './household.ts'
import { endingInErrorIfCut, resetFault } from './reset.ts'

export { Household } from './household.ts'

/** A Worker gets 10 ms of CPU on the free plan, so it only forwards. */
export default {
  async fetch(request, env) {
    if (!env.HEARTHGATE_ADMIN_KEY) return faultFor(request, new Fault('setup', 'Set the secret HEARTHGATE_ADMIN_KEY.'))
    if (Number(request.headers.get('content-length')) > MAX_BODY_BYTES) {
      await new WorkerConnection(request).discardRest()
      return faultFor(request, bodyTooLarge())
    }
    try {
      return endingInErrorIfCut(request, await env.HOUSEHOLD.getByName('household').fetch(request))
    } catch (error) {
      return faultFor(request, resetFault(error))
    }
  },
} satisfies ExportedHandler<Env>
