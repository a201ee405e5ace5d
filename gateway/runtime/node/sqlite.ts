import { statfsSync } from 'node:fs'
import { dirname } from 'node:path'
import { DatabaseSync, type SQLInputValue } from 'node:sqlite'
import { LRUCache } from 'lru-cache'
import { Fault } from '../../../shared/faults.ts'
import type { SqlStorage } from '../../state/store/database.ts'

/** SQLITE_READONLY, SQLITE_IOERR, SQLITE_FULL and SQLITE_CANTOPEN. */
const STORAGE_CODES = new Set([8, 10, 13, 14])

/** Gives node:sqlite the shape of a Durable Object's storage, so that one Drizzle driver serves both. */
export function openSqlite(file: string): SqlStorage & { close(): void } {
  const db = new DatabaseSync(file)
  db.exec('PRAGMA busy_timeout = 5000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON')
  const statements = new LRUCache({ max: 256, memoMethod: (query: string) => db.prepare(query) })

  function reportingStorage<T>(work: () => T): T {
    try {
      return work()
    } catch (cause) {
      const { errcode = 0 } = cause as { errcode?: number }
      throw STORAGE_CODES.has(errcode & 0xff) ? new Fault('storage_failed', undefined, { cause }) : cause
    }
  }

  function exec(query: string, ...params: SQLInputValue[]) {
    const statement = statements.memo(query)
    statement.setReturnArrays(true)
    const rows = reportingStorage(() => statement.all(...params)) as unknown as unknown[][]
    const toArray = () => {
      const names = statement.columns().map((column) => column.name)
      return rows.map((row) => Object.fromEntries(names.map((name, index) => [name, row[index]])))
    }
    return { toArray, next: () => ({ value: toArray()[0] }), raw: () => ({ toArray: () => rows }) }
  }

  function transactionSync<T>(work: () => T): T {
    exec('SAVEPOINT work')
    try {
      const result = work()
      exec('RELEASE work')
      return result
    } catch (error) {
      // On a full disk SQLite has already rolled back.
      if (db.isTransaction) db.exec('ROLLBACK TO work; RELEASE work')
      throw error
    }
  }

  function size() {
    const query =
      'SELECT (page_count - freelist_count) * page_size AS bytes, freelist_count * page_size AS unused FROM pragma_page_count, pragma_freelist_count, pragma_page_size'
    const { bytes, unused } = statements.memo(query).get() as { bytes: number; unused: number }
    const { bavail, bsize } = statfsSync(dirname(file))
    return { bytes, limit: bytes + unused + bavail * bsize }
  }

  return { sql: { exec }, transactionSync, size, close: () => db.close() }
}
