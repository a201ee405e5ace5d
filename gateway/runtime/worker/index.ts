import { Fault } from '../../../shared/faults.ts'
import { openAiFault } from '../../api/dialects/openai/errors.ts'
import { bodyTooLarge, MAX_BODY_BYTES } from '../../api/http/body-limit.ts'
import type { Env } from './household.ts'

export { Household } from './household.ts'

/** A Worker gets 10 ms of CPU on the free plan, so it only forwards. */
export default {
  fetch(request, env) {
    if (!env.HEARTHGATE_ADMIN_KEY) return openAiFault(new Fault('setup', 'Set the secret HEARTHGATE_ADMIN_KEY.'))
    if (Number(request.headers.get('content-length')) > MAX_BODY_BYTES) return openAiFault(bodyTooLarge())
    return env.HOUSEHOLD.getByName('household').fetch(request)
  },
} satisfies ExportedHandler<Env>
