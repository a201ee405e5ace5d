import { integer, primaryKey, real, sqliteTable, text } from 'drizzle-orm/sqlite-core'
import type { Section } from '../../../../shared/api/settings.ts'

/** What owners have set in the dashboard. */
export const settings = sqliteTable(
  'settings',
  {
    section: text().$type<Section>().notNull(),
    name: text().notNull(),
    value: text({ mode: 'json' }).notNull(),
    /** Encrypted. */
    secret: text(),
    /** Only a provider can be off. */
    enabled: integer({ mode: 'boolean' }).notNull(),
    position: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.section, table.name] })],
)

/** What each person has spent and reserved at each provider. It outlives both, so that no removal frees a cap. */
export const spending = sqliteTable(
  'spending',
  {
    /** Such as 2027-01, in the household's time zone. */
    month: text().notNull(),
    provider: text().notNull(),
    /** By this a provider is still known under a new name. */
    baseUrl: text().notNull(),
    userId: text().notNull(),
    cost: real().notNull(),
    /** The latest day with any, and its tokens. */
    day: integer().notNull(),
    tokens: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.month, table.provider, table.userId] })],
)

/** Warnings that the webhook has had, for as long as they hold. */
export const sentAlerts = sqliteTable('sent_alerts', { key: text().primaryKey() })
