import { eq, sql } from 'drizzle-orm'
import { type Counts, fromCell, type Page } from '../../../shared/api/backup.ts'
import { BackupReader, tooNewBackup, unusableBackup } from '../../../shared/backup-reader.ts'
import { Fault } from '../../../shared/faults.ts'
import type { Database } from '../store/database.ts'
import departuresFromLog from '../store/migrations/0002_departures_from_log.sql'
import type { StorageRoom } from '../store/room.ts'
import { settings } from '../store/tables/settings.ts'
import { approvals } from '../store/tables/tools.ts'
import { columnList, execute, listTables } from './tables.ts'

/** Replaces all data with the backup's, or throws and changes nothing. Tables in `skip` end up empty. */
export function restore(db: Database, room: StorageRoom, texts: Iterable<string>, skip: string[]): Counts {
  try {
    return db.transaction(() => replaceAll(db, room, texts, skip))
  } catch (error) {
    throw error instanceof Fault ? new Fault(error.code, `${error.message} Nothing was changed.`, error.details) : error
  }
}

function replaceAll(db: Database, room: StorageRoom, texts: Iterable<string>, skip: string[]): Counts {
  const tables = listTables(db)
  const unknown = skip.find((table) => !tables.has(table))
  if (unknown)
    throw unusableBackup(`There is no table ${unknown} to skip. The tables are ${[...tables.keys()].join(', ')}.`)
  execute(db, sql`PRAGMA defer_foreign_keys = ON`)
  for (const table of tables.keys()) execute(db, sql`DELETE FROM ${sql.identifier(table)}`)

  const reader = new BackupReader()
  for (const text of texts) {
    for (const page of reader.feed(text)) if (!skip.includes(page.table)) insert(db, page, tables.get(page.table))
    room.check()
  }
  const counts = reader.finish()
  // Left to the commit, a broken reference would reset a Durable Object.
  const [broken] = db.values<[string, number, string]>(sql`PRAGMA foreign_key_check`)
  if (broken) throw unusableBackup(`Rows of ${broken[0]} refer to missing rows of ${broken[2]}.`)
  // It may have been used since the backup was made, so the person is asked again.
  db.update(approvals).set({ state: 'pending' }).where(eq(approvals.state, 'once')).run()
  // A provider may have been turned off since, so an owner agrees again.
  db.update(settings).set({ enabled: false }).where(eq(settings.section, 'cloud')).run()
  // A backup of version 0.1.0 has only its request log to say what left the house.
  if (![...Object.keys(counts), ...skip].includes('departures')) execute(db, sql.raw(departuresFromLog))
  return Object.fromEntries(Object.entries(counts).filter(([table, rows]) => rows && !skip.includes(table)))
}

function insert(db: Database, { table, columns, rows }: Page, known?: string[]): void {
  if (!known) throw tooNewBackup(`table ${table}`)
  const unknown = columns.find((column) => !known.includes(column))
  if (unknown) throw tooNewBackup(`column ${table}.${unknown}`)
  const into = sql`INSERT INTO ${sql.identifier(table)} (${columnList(columns)})`
  try {
    for (const row of rows) execute(db, sql`${into} VALUES ${row.map(fromCell)}`)
  } catch (error) {
    throw error instanceof Fault
      ? error
      : unusableBackup(`A row of ${table} can't be stored: ${(error as Error).message}.`)
  }
}
