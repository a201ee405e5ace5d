import { integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core'
import type { Language } from '../../../../shared/language.ts'
import type { SavedWindow } from '../../usage/window.ts'

export const users = sqliteTable('users', {
  id: text().primaryKey(),
  name: text().notNull().unique(),
  owner: integer({ mode: 'boolean' }).notNull(),
  requestsPerMinute: integer().notNull(),
  concurrent: integer().notNull(),
  /** Null for no limit. */
  tokensPerDay: integer(),
  cloud: integer({ mode: 'boolean' }).notNull(),
  cloudTokensPerDay: integer().notNull(),
  /** Null for all. */
  providers: text({ mode: 'json' }).$type<string[]>(),
  /** Null for all. */
  models: text({ mode: 'json' }).$type<string[]>(),
  /** Tool servers. */
  tools: text({ mode: 'json' }).$type<string[]>().notNull(),
  /** Null for the model's budget. */
  firstTokenMs: integer(),
  /** Null to follow the browser. */
  language: text().$type<Language>(),
  /** What they want every model in the web chat to know. */
  instructions: text().notNull().default(''),
  createdAt: integer().notNull(),
})

/** For rows that go when their person does. */
export const userId = () =>
  text()
    .notNull()
    .references(() => users.id, { onDelete: 'cascade' })

/** API keys, and browsers that are signed in. */
export const credentials = sqliteTable('credentials', {
  id: text().primaryKey(),
  userId: userId(),
  kind: text({ enum: ['key', 'device'] }).notNull(),
  name: text().notNull(),
  /** Null for a device. */
  hash: text(),
  /** It may name the end user by header. */
  trusted: integer({ mode: 'boolean' }).notNull(),
  /** An answer whose prompt left the house ends in a line that says so. */
  cloudNotice: integer({ mode: 'boolean' }).notNull().default(false),
  createdAt: integer().notNull(),
  usedAt: integer(),
})

export const invitations = sqliteTable('invitations', {
  hash: text().primaryKey(),
  userId: userId(),
  expiresAt: integer().notNull(),
  /** The person's own device that made it, and that it ends with. */
  deviceId: text(),
})

export const usage = sqliteTable(
  'usage',
  {
    /** Days since 1970, in the household's time zone. */
    day: integer().notNull(),
    identity: text().notNull(),
    tokens: integer().notNull(),
    /** Spent and reserved. */
    cloudTokens: integer().notNull(),
    recent: text({ mode: 'json' }).$type<{ chat: SavedWindow; embed: SavedWindow }>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.day, table.identity] })],
)
