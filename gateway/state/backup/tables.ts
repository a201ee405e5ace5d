import { type SQL, sql } from 'drizzle-orm'
import type { Database } from '../store/database.ts'

const firstColumn = (db: Database, query: SQL) => db.values<[string]>(query).map(([name]) => name)

/** Every table of ours with its columns, read from the database so that a new table can't be forgotten. */
export function listTables(db: Database): Map<string, string[]> {
  const names = firstColumn(
    db,
    sql`SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB '_*' AND name NOT GLOB 'sqlite_*'`,
  )
  return new Map(names.map((name) => [name, firstColumn(db, sql`SELECT name FROM pragma_table_info(${name})`)]))
}

export const columnList = (columns: string[]) => sql.join(columns.map(sql.identifier), sql`, `)

/** `db.run` would wrap a storage fault in an error of Drizzle's. */
export const execute = (db: Database, statement: SQL) => void db.values(statement)
