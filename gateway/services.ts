import type { GatewayConfig } from '../shared/config/schema.ts'
import type { Access, Caller } from './access/index.ts'
import type { Assistants } from './assistants/index.ts'
import type { Hosts } from './hosts/hosts.ts'
import type { Connection } from './http/connection.ts'
import type { Inference } from './pipeline/inference.ts'
import type { Records } from './records/index.ts'
import type { Database } from './store/database.ts'

export interface Services {
  config: GatewayConfig
  db: Database
  access: Access
  records: Records
  hosts: Hosts
  assistants: Assistants
  inference: Inference
}

export type AppEnv = { Bindings: { connection: Connection }; Variables: { caller: Caller; isOwner?: true } }
