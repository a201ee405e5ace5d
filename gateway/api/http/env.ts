import type { Caller } from '../../state/people.ts'
import type { Connection } from './connection.ts'

export type AppEnv = { Bindings: { connection: Connection }; Variables: { caller: Caller; isOwner?: true } }
