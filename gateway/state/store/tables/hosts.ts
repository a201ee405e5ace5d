import { integer, sqliteTable, text } from 'drizzle-orm/sqlite-core'
import type { JWK } from 'jose'
import type { Calibration } from '../../../../shared/aids.ts'
import type { Abilities, Inventory } from '../../../../shared/inventory.ts'

/** A prompt that an engine has read, without its text. */
export interface KeptPrompt {
  engine: string
  model: string
  /** Empty for the gateway's own work. */
  person: string
  /** The size of its tools, and each message's length and mark. A stored one has only the first few lengths. */
  outline: { tools: number; lengths: number[]; marks?: number[] }
  /** How much of it was read. */
  tokens: number
  at: number
}

/** What has been found out about a model on a host. */
export interface Learnt {
  /** What the engine said of the model. When that changes, so may the rest. */
  signature: string
  /** When it was first described so. */
  since?: number
  abilities?: Partial<Abilities>
  calibration?: Calibration
  prompts?: KeptPrompt[]
  tokensPerSecond?: number
  /** How fast it has lately read prompts, by identity. */
  prefill?: Record<string, { perSecond: number; at: number }>
}

export const hosts = sqliteTable('hosts', {
  id: text().primaryKey(),
  name: text().notNull().unique(),
  tokenHash: text().notNull().unique(),
  /** Null until a daemon enrols. */
  publicKey: text({ mode: 'json' }).$type<JWK>(),
  /** What it offered last, so that its models stay listed while it is offline. */
  inventory: text({ mode: 'json' }).$type<Inventory>(),
  /** By engine and model. */
  learnt: text({ mode: 'json' }).$type<Record<string, Learnt>>(),
  createdAt: integer().notNull(),
  connectedAt: integer(),
  /** Null while it is connected, and until its absence has been noticed. */
  offlineSince: integer(),
})
