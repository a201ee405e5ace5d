import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core'
import { userId } from './people.ts'

export const approvals = sqliteTable('approvals', {
  id: text().primaryKey(),
  userId: userId(),
  identity: text().notNull(),
  assistant: text().notNull(),
  server: text().notNull(),
  tool: text().notNull(),
  /** Canonical JSON. Empty once it is `always`. */
  arguments: text().notNull(),
  state: text({ enum: ['pending', 'once', 'always', 'deny'] }).notNull(),
  /** Null once it is `always`. */
  expiresAt: integer(),
})

/** The audit log. It outlives the people in it. */
export const toolRuns = sqliteTable(
  'tool_runs',
  {
    id: integer().primaryKey(),
    at: integer().notNull(),
    identity: text().notNull(),
    person: text().notNull(),
    assistant: text().notNull(),
    server: text().notNull(),
    tool: text().notNull(),
    /** The start of a writing call's arguments. A reading call's would give away the prompt. */
    arguments: text(),
    /** A hash of a writing call, by which its repeat is known. */
    fingerprint: text(),
    consent: text({ enum: ['read_only', 'rule', 'once', 'always'] }).notNull(),
    outcome: text({ enum: ['unknown', 'ok', 'failed'] }).notNull(),
    ms: integer(),
    /** When the person next got a whole answer. Until then, the same call is a retry of this one. */
    closedAt: integer(),
  },
  (table) => [index('tool_runs_at').on(table.at)],
)
