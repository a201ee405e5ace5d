import { type DrizzleSqliteDODatabase, drizzle } from 'drizzle-orm/durable-sqlite'
import { migrate } from 'drizzle-orm/durable-sqlite/migrator'
import migrations from './migrations/migrations.js'

export type Database = DrizzleSqliteDODatabase

/** A runtime's SQLite, in the shape of a Durable Object's storage, which is what Drizzle's driver takes. */
export interface SqlStorage {
  sql: { exec(query: string, ...params: never[]): unknown }
  transactionSync<T>(work: () => T): T
  /** What the database takes, and the most that it could take. */
  size(): { bytes: number; limit: number }
}

export async function openDatabase(storage: SqlStorage): Promise<Database> {
  const db = drizzle(storage as unknown as Parameters<typeof drizzle>[0])
  await migrate(db, migrations)
  return db
}
