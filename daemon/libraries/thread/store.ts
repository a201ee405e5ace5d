import { mkdirSync, rmSync } from 'node:fs'
import { dirname } from 'node:path'
import { DatabaseSync, type SQLInputValue, type StatementSync } from 'node:sqlite'

/** An index of another layout is made anew, since all of it comes from the folder. */
const LAYOUT = 2
const SQLITE_CORRUPT = 11
const SQLITE_NOTADB = 26

const TABLES = `
  CREATE TABLE files (
    id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, stamp TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('waiting', 'read', 'skipped', 'other')), note TEXT);
  CREATE INDEX files_state ON files (state);
  -- An id is never used twice, so a vector that comes late can't land on another text.
  CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, file INTEGER NOT NULL, number INTEGER NOT NULL,
    page INTEGER, heading TEXT, text TEXT NOT NULL);
  CREATE INDEX passages_file ON passages (file, number);
  CREATE VIRTUAL TABLE terms USING fts5 (
    words, content = '', contentless_delete = 1,
    tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'");
  CREATE TABLE unembedded (passage INTEGER PRIMARY KEY, file INTEGER NOT NULL);
  CREATE TABLE vectors (passage INTEGER PRIMARY KEY, vector BLOB NOT NULL);
  CREATE TABLE embedder (name TEXT NOT NULL, identity TEXT NOT NULL);
  CREATE TABLE folder (identity TEXT NOT NULL);
  PRAGMA user_version = ${LAYOUT};`

function open(file: string): DatabaseSync | undefined {
  const db = new DatabaseSync(file)
  try {
    db.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON')
    const layout = db.prepare('PRAGMA user_version').get()?.user_version
    if (!layout) db.exec(`BEGIN; ${TABLES} COMMIT`)
    if (!layout || layout === LAYOUT) return db
  } catch (error) {
    if (![SQLITE_CORRUPT, SQLITE_NOTADB].includes((error as { errcode: number }).errcode)) throw error
  }
  db.close()
  return undefined
}

function openAnew(file: string): DatabaseSync {
  for (const ending of ['', '-wal', '-shm']) rmSync(file + ending, { force: true })
  return open(file) as DatabaseSync
}

/** One library's SQLite file. */
export class Store {
  readonly #db: DatabaseSync
  readonly #statements = new Map<string, StatementSync>()

  constructor(file: string) {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 })
    this.#db = open(file) ?? openAnew(file)
  }

  all<Row>(query: string, ...values: SQLInputValue[]): Row[] {
    return this.#statement(query).all(...values) as Row[]
  }

  each<Row>(query: string, ...values: SQLInputValue[]): Iterable<Row> {
    return this.#statement(query).iterate(...values) as Iterable<Row>
  }

  /** The first column of the first row. */
  value<Value = number>(query: string, ...values: SQLInputValue[]): Value | undefined {
    return Object.values(this.#statement(query).get(...values) ?? {})[0] as Value | undefined
  }

  run(query: string, ...values: SQLInputValue[]) {
    return this.#statement(query).run(...values)
  }

  transaction(work: () => void): void {
    this.#db.exec('BEGIN')
    try {
      work()
      this.#db.exec('COMMIT')
    } finally {
      if (this.#db.isTransaction) this.#db.exec('ROLLBACK')
    }
  }

  #statement(query: string): StatementSync {
    const statement = this.#statements.get(query) ?? this.#db.prepare(query)
    this.#statements.set(query, statement)
    return statement
  }
}
