import { integer, sqliteTable, text } from 'drizzle-orm/sqlite-core'
import type { JWK } from 'jose'
import type { Inventory } from '../../../../shared/inventory.ts'
import type { Learnt } from '../../../upstreams/home/speeds.ts'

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
})
