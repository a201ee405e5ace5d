import { integer, sqliteTable, text } from 'drizzle-orm/sqlite-core'
import type { RequestRecord } from '../../../../shared/api/records.ts'
import type { Tally } from '../../records/tally.ts'

// Cloudflare counts rows read and written, so both tables keep many requests in a row and have no index.

export const requestBatches = sqliteTable('request_batches', {
  /** When it was written, in milliseconds, moved on where two would clash. */
  at: integer().primaryKey(),
  records: text({ mode: 'json' }).$type<RequestRecord[]>().notNull(),
})

export const tallies = sqliteTable('tallies', {
  /** Hours since 1970. Hour 0 holds all time. */
  hour: integer().primaryKey(),
  tally: text({ mode: 'json' }).$type<Tally>().notNull(),
})
