import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core'
import type { CallEvent } from '../../../../shared/events.ts'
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
  /** The key of the request that asked for it. */
  request: text(),
  /** The web conversation whose answer waits for it. */
  conversationId: text(),
  /** What the same reply called after it. */
  laterCalls: text({ mode: 'json' }).$type<CallEvent[]>(),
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
    /** A writing call's arguments, abridged. A reading call's would give away the prompt. */
    arguments: text(),
    /** A hash of a writing call, by which its repeat is known. */
    fingerprint: text(),
    consent: text({ enum: ['read_only', 'rule', 'once', 'always', 'denied'] }).notNull(),
    outcome: text({ enum: ['unknown', 'ok', 'failed', 'not_run'] }).notNull(),
    ms: integer(),
    /** The key of the request that a writing call was for. */
    request: text(),
    /** When that request's answer arrived. Until then, the same request is a retry. */
    closedAt: integer(),
  },
  (table) => [index('tool_runs_at').on(table.at), index('tool_runs_request').on(table.request)],
)
