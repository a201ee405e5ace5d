import type { Meter, MeterPlan } from '../../policies/meter/index.ts'
import type { Caller, Credential, People } from '../../state/people.ts'
import type { Settings } from '../../state/settings/index.ts'
import type { WorkShares } from '../../state/usage/shares.ts'
import type { Connection } from './connection.ts'
import type { Hold, RequestMemory } from './request-memory.ts'

/** What reading a request draws on. */
export interface Intake {
  memory: RequestMemory
  work: WorkShares
  people: Pick<People, 'watch'>
  settings: Pick<Settings, 'config'>
  meter: Pick<Meter, 'refused'>
}

export type AppEnv = {
  Bindings: { connection: Connection; intake: Intake }
  Variables: { caller: Caller; isOwner?: true; ownersDevice?: Credential; hold?: Hold; asked?: MeterPlan }
}
