import { type DrizzleSqliteDODatabase, drizzle } from 'drizzle-orm/durable-sqlite'
import { migrate } from 'drizzle-orm/durable-sqlite/migrator'
import migrations from './migrations/migrations.js'

export type Database = DrizzleSqliteDODatabase

/** The part of a Durable Object's storage that Drizzle uses. On Node an adapter offers the same. */
export interface SqlStorage {
  sql: { exec(query: string, ...params: never[]): unknown }
  transactionSync<T>(work: () => T): T
}

export async function openDatabase(storage: SqlStorage): Promise<Database> {
  const db = drizzle(storage as Parameters<typeof drizzle>[0])
  await migrate(db, migrations)
  return db
}
