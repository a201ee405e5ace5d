import { index, integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core'
import type { Entry } from '../../../../shared/api/conversations.ts'
import type { DocumentText } from '../../../../shared/documents.ts'
import { userId } from './people.ts'

export const conversations = sqliteTable(
  'conversations',
  {
    id: text().primaryKey(),
    userId: userId(),
    title: text().notNull(),
    model: text().notNull(),
    homeOnly: integer({ mode: 'boolean' }).notNull(),
    updatedAt: integer().notNull(),
    /** What its entries, photos and documents take. Null until that has been measured. */
    bytes: integer(),
    version: text().notNull().default(''),
    settingsVersion: text().notNull().default(''),
    /** The serial of the last entry that it shows. Null for the newest. */
    lastShown: integer(),
    /** Neither its person nor a model has named it yet. */
    needsTitle: integer({ mode: 'boolean' }).notNull().default(false),
  },
  (table) => [index('conversations_user').on(table.userId)],
)

const place = () => ({
  conversationId: text()
    .notNull()
    .references(() => conversations.id, { onDelete: 'cascade' }),
  serial: integer('position').notNull(),
})

export const entries = sqliteTable(
  'entries',
  {
    ...place(),
    /** The serial of the entry that it follows. Null for the one written before it. */
    parent: integer(),
    entry: text({ mode: 'json' }).$type<Entry>().notNull(),
    /** Its text in lower case, since SQLite folds only ASCII. */
    searchText: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.conversationId, table.serial] })],
)

/** Apart from their entries, so that a conversation opens without them. */
export const photos = sqliteTable(
  'photos',
  { ...place(), id: text().notNull(), dataUrl: text().notNull() },
  (table) => [primaryKey({ columns: [table.conversationId, table.id] })],
)

/** The text of attachments. The files themselves are not kept. */
export const documents = sqliteTable(
  'documents',
  { ...place(), id: text().notNull(), content: text({ mode: 'json' }).$type<DocumentText>().notNull() },
  (table) => [primaryKey({ columns: [table.conversationId, table.id] })],
)
