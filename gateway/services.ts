import type { GatewayConfig } from '../shared/config/schema.ts'
import type { Access, Caller } from './access/index.ts'
import type { Inference } from './answer.ts'
import type { Connection } from './api/http/connection.ts'
import type { Assistants } from './policies/assistant/index.ts'
import type { Records } from './state/records/index.ts'
import type { Database } from './state/store/database.ts'
import type { Hosts } from './upstreams/home/hosts.ts'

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
