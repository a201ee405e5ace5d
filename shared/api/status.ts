import type { AidsView } from '../aids.ts'
import type { Budget } from '../config/schema.ts'
import type { EngineInfo, ToolServerInfo } from '../inventory.ts'
import type { LibraryState } from '../libraries.ts'

export interface JobView {
  person: string
  model: string
  kind: 'chat' | 'background' | 'embed'
  since: number
}

/** A host as its owner sees it. */
export interface HostView {
  id: string
  name: string
  enrolled: boolean
  online: boolean
  connectedAt: number | null
  engines: EngineInfo[]
  toolServers: ToolServerInfo[]
  speeds: Record<string, { tokensPerSecond?: number }>
  /** By chat model. A gateway of version 0.1.0 leaves it out. */
  aids?: Record<string, AidsView>
  queue: { running: JobView[]; waiting: JobView[] }
}

/** A name in the config that leads to no model of any host. */
export interface UnmatchedName {
  section: 'models' | 'assistants' | 'defaultModel'
  name: string
  /** The model that it needs. */
  model: string
}

/** What the database takes, and the most that it could take. */
export interface StorageUse {
  bytes: number
  limit: number
}

export interface GatewayStatus {
  version: string
  hosts: HostView[]
  /** Names by id. */
  people: Record<string, string>
  toolServers: { name: string; online: boolean; cloud: boolean; tools: string[]; library?: LibraryState }[]
  assistants: { name: string; model: string; tools: string[] }[]
  /** A gateway of version 0.1.0 leaves these two out. */
  unmatched?: UnmatchedName[]
  storage?: StorageUse
  budget: Budget
  cloud: { provider: string; model: string; tokensPerDay: number; tokensToday: number } | null
}
