import { integer, sqliteTable, text } from 'drizzle-orm/sqlite-core'
import type { RequestRecord } from '../../../../shared/api/records.ts'
import type { Tally } from '../../records/tally.ts'

// Cloudflare counts rows read and written, so these tables have no index, and the first two keep many requests in a row.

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

/** One row for each request whose prompt left the house. Its record lists the departures. */
export const departures = sqliteTable('departures', {
  id: integer().primaryKey(),
  /** When the request came. */
  at: integer().notNull(),
  userId: text().notNull(),
  record: text({ mode: 'json' }).$type<RequestRecord>().notNull(),
})
