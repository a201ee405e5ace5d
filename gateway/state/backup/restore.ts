import { sql } from 'drizzle-orm'
import type * as z from 'zod'
import { type Counts, end, FORMAT, fromCell, header, type Page, page } from '../../../shared/api/backup.ts'
import { Fault } from '../../../shared/faults.ts'
import type { Database } from '../store/database.ts'
import departuresFromLog from '../store/migrations/0002_departures_from_log.sql'
import { columnList, execute, listTables } from './tables.ts'

const pageOrEnd = page.or(end)
const refusal = (cause: string) => new Fault('bad_request', `${cause} Nothing was changed.`)
const tooNew = (detail: string) => refusal(`This backup is from a newer hearthgate (${detail}): upgrade the gateway.`)

/** Replaces all data with the backup's, or throws and changes nothing. Tables in `skip` end up empty. */
export function restore(db: Database, lines: IteratorObject<string>, skip: string[]): Counts {
  const { format } = parse(header, lines.next().value, 'This is not a hearthgate backup.')
  if (format > FORMAT) throw tooNew(`format ${format}`)
  const tables = listTables(db)
  const unknown = skip.find((table) => !tables.has(table))
  if (unknown) throw refusal(`There is no table ${unknown} to skip. The tables are ${[...tables.keys()].join(', ')}.`)

  return db.transaction(() => {
    execute(db, sql`PRAGMA defer_foreign_keys = ON`)
    for (const table of tables.keys()) execute(db, sql`DELETE FROM ${sql.identifier(table)}`)
    const counts = new Map<string, number>()
    for (const text of lines) {
      const line = parse(pageOrEnd, text, 'The backup is damaged.')
      if ('end' in line) {
        checkComplete(db, line.end, counts)
        // A backup of version 0.1.0 has only its request log to say what left the house.
        if (![...Object.keys(line.end), ...skip].includes('departures')) execute(db, sql.raw(departuresFromLog))
        return Object.fromEntries([...counts].filter(([table]) => !skip.includes(table)))
      }
      counts.set(line.table, (counts.get(line.table) ?? 0) + line.rows.length)
      if (!skip.includes(line.table)) insert(db, line, tables.get(line.table))
    }
    throw refusal('The backup is cut short.')
  })
}

function parse<T>(schema: z.ZodType<T>, text: unknown, complaint: string): T {
  try {
    return schema.parse(JSON.parse(String(text)))
  } catch {
    throw refusal(complaint)
  }
}

function insert(db: Database, { table, columns, rows }: Page, known?: string[]): void {
  if (!known) throw tooNew(`table ${table}`)
  const unknown = columns.find((column) => !known.includes(column))
  if (unknown) throw tooNew(`column ${table}.${unknown}`)
  const into = sql`INSERT INTO ${sql.identifier(table)} (${columnList(columns)})`
  try {
    for (const row of rows) execute(db, sql`${into} VALUES ${row.map(fromCell)}`)
  } catch (error) {
    throw error instanceof Fault ? error : refusal(`A row of ${table} can't be stored: ${(error as Error).message}.`)
  }
}

function checkComplete(db: Database, expected: Counts, counts: Map<string, number>): void {
  for (const table of new Set([...Object.keys(expected), ...counts.keys()]))
    if ((counts.get(table) ?? 0) !== expected[table])
      throw refusal(`The backup is damaged: rows of ${table} are lost or doubled.`)
  // Left to the commit, a broken reference would reset a Durable Object.
  const [broken] = db.values<[string, number, string]>(sql`PRAGMA foreign_key_check`)
  if (broken) throw refusal(`Rows of ${broken[0]} refer to missing rows of ${broken[2]}.`)
}
