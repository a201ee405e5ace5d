import { integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core'

/** A backup on its way in. The underscore keeps this table out of backups. */
export const restorePieces = sqliteTable(
  '_restore_pieces',
  {
    upload: text().notNull(),
    position: integer().notNull(),
    text: text().notNull(),
    at: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.upload, table.position] })],
)
