import type { AidsView } from '../aids.ts'
import type { Budget } from '../config/schema.ts'
import type { EngineInfo, ToolServerInfo } from '../inventory.ts'
import type { LibraryState } from '../libraries.ts'
import type { Spent } from './records.ts'
import type { FileState } from './settings.ts'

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
  file?: FileState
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

/** A provider that is on. */
export interface ProviderView {
  provider: string
  model: string
  tokensPerDay: number
  tokensToday: number
  costPerMonth?: number
  /** Unset without prices. */
  costThisMonth?: number
  /** It has failed or asked us to wait, and others go first. */
  isResting?: boolean
}

export type Alert =
  | { kind: 'tokens'; provider: string; used: number; cap: number }
  | { kind: 'money'; provider: string; used: number; cap: number; currency: string }
  | { kind: 'offline'; host: string; since: number }
  /** The webhook has not taken one of the others. */
  | { kind: 'webhook' }

/** A gateway of version 0.1.0 leaves out what is optional. */
export interface GatewayStatus {
  /** Where people reach the gateway. */
  address?: string
  /** Every name on offer. */
  models?: string[]
  providers?: ProviderView[]
  /** Those that are off too. */
  providerNames?: string[]
  /** Models without a price, at providers that have prices. */
  unpriced?: { provider: string; model: string }[]
  /** Its address can't be decrypted. */
  lostWebhook?: boolean
  currency?: string
  spent?: Spent[]
  alerts?: Alert[]
  file?: FileState
  version: string
  hosts: HostView[]
  /** Names by id. */
  people: Record<string, string>
  toolServers: { name: string; online: boolean; cloud: boolean; tools: string[]; library?: LibraryState }[]
  assistants: { name: string; model: string; tools: string[] }[]
  unmatched?: UnmatchedName[]
  storage?: StorageUse
  budget: Budget
  /** The first of `providers`. */
  cloud: ProviderView | null
}
