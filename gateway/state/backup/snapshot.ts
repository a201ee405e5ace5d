// A consistent view of a database that stays in use. A Durable Object has one connection and no long transactions,
// and copying its tables would use up the day's writes. So triggers set a row aside when it is first changed.
import { sql } from 'drizzle-orm'
import { type Counts, FORMAT, type Line, type Page, type Stored, toCell } from '../../../shared/api/backup.ts'
import type { Database } from '../store/database.ts'
import { columnList, execute, listTables } from './tables.ts'

const PAGE_ROWS = 500
const PAGE_BYTES = 1024 * 1024
const PREFIX = '_snapshot_'

/** The lines of a backup of this moment. Only one snapshot may be open at a time. */
export function* snapshot(db: Database): Generator<Line> {
  const tables = listTables(db)
  try {
    db.transaction(() => {
      dropSnapshot(db)
      for (const [table, columns] of tables) watch(db, table, columns)
    })
    yield { hearthgate: 'backup', format: FORMAT, createdAt: new Date().toISOString() }
    const counts: Counts = {}
    for (const [table, columns] of tables) {
      let count = 0
      for (const page of pagesOf(db, table, columns)) {
        count += page.rows.length
        yield page
      }
      counts[table] = count
    }
    yield { end: counts }
  } finally {
    dropSnapshot(db)
  }
}

/** Also clears up after a gateway that died during a backup. */
export function dropSnapshot(db: Database): void {
  const leftovers = db.values<[string, string]>(
    sql`SELECT type, name FROM sqlite_master WHERE name GLOB ${`${PREFIX}*`} ORDER BY type DESC`,
  )
  for (const [type, name] of leftovers) execute(db, sql`DROP ${sql.raw(type)} ${sql.identifier(name)}`)
}

function watch(db: Database, name: string, columns: string[]): void {
  const table = sql.identifier(name)
  const aside = sql.identifier(PREFIX + name)
  execute(db, sql`CREATE TABLE ${aside} (_row INTEGER PRIMARY KEY, _existed, ${columnList(columns)})`)
  const keepRow = sql`INSERT INTO ${aside} SELECT rowid, 1, * FROM ${table} WHERE rowid = old.rowid`
  const triggers = [
    ['BEFORE', 'UPDATE', 'old', keepRow],
    ['BEFORE', 'DELETE', 'old', keepRow],
    ['AFTER', 'INSERT', 'new', sql`INSERT INTO ${aside} (_row, _existed) VALUES (new.rowid, 0)`],
  ] as const
  for (const [time, change, row, action] of triggers)
    execute(
      db,
      sql`CREATE TRIGGER ${sql.identifier(`${PREFIX}${name}_${change}`)} ${sql.raw(`${time} ${change}`)} ON ${table}
        WHEN ${sql.raw(row)}.rowid NOT IN (SELECT _row FROM ${aside}) BEGIN ${action}; END`,
    )
}

function* pagesOf(db: Database, table: string, columns: string[]): Generator<Page> {
  const aside = sql.identifier(PREFIX + table)
  const sizes = columns.map((column) => sql`coalesce(octet_length(${sql.identifier(column)}), 0)`)
  const select = <Rest extends unknown[]>(what: ReturnType<typeof sql>, after: number, limit: number) =>
    db.values<[number, ...Rest]>(sql`
      SELECT rowid, ${what} FROM ${sql.identifier(table)} WHERE rowid > ${after} AND rowid NOT IN (SELECT _row FROM ${aside})
      UNION ALL SELECT _row, ${what} FROM ${aside} WHERE _row > ${after} AND _existed
      ORDER BY 1 LIMIT ${limit}`)

  for (let after = Number.MIN_SAFE_INTEGER; ; ) {
    let bytes = 0
    let count = 0
    for (const [, size] of select<[number]>(sql.join(sizes, sql` + `), after, PAGE_ROWS)) {
      if (count && bytes + size > PAGE_BYTES) break
      bytes += size
      count++
    }
    const rows = select<Stored[]>(columnList(columns), after, count)
    const last = rows.at(-1)
    if (!last) return
    after = last[0]
    yield { table, columns, rows: rows.map(([, ...values]) => values.map(toCell)) }
  }
}
