import { setImmediate as nextTurn } from 'node:timers/promises'
import type { Section } from '../../../shared/documents.ts'
import { Fault } from '../../../shared/faults.ts'
import type { LibraryState } from '../../../shared/libraries.ts'
import { passagesOf } from '../../../shared/passages.ts'
import { unreadPagesNote } from '../../../shared/sources.ts'
import { termsOf } from '../../../shared/terms.ts'
import { DocumentReader } from '../../documents/index.ts'
import { codeOf, Folder, type Listed, OTHER_KIND } from './folder.ts'
import type { Store } from './store.ts'
import type { Vectors } from './vectors.ts'

/** Changes come in bursts, and a file that is being saved is not whole yet. */
const SETTLE_MS = 300
/** For folders that tell of no change, such as those on another machine. */
const LIST_EVERY_MS = 60_000
/** A search waits for so many rows to be written, at most. */
const ROWS_AT_A_TIME = 100
const MOST_NOTES = 50
const NEVER = new AbortController().signal

type FileRow = { id: number; path: string; stamp: string }

/** Keeps the index like the folder. A file counts as read only once all of it is stored, so a kill loses nothing. */
export class Indexer {
  /** Settles once the folder has been listed, or has failed to be. */
  readonly listed: Promise<void>
  trouble?: string
  readonly #store: Store
  readonly #vectors: Vectors
  readonly #folder: Folder
  readonly #reader = new DocumentReader()
  readonly #onChange: () => void
  #listAt = 0
  #listingMs = 0
  #wake = () => {}

  constructor(root: string, store: Store, vectors: Vectors, onChange: () => void) {
    this.#store = store
    this.#vectors = vectors
    this.#onChange = onChange
    this.#folder = new Folder(root, () => {
      this.#listAt = Math.min(this.#listAt, Date.now() + SETTLE_MS + 4 * this.#listingMs)
      this.#wake()
    })
    this.listed = this.#step()
    void this.listed.then(() => this.#keepUp())
  }

  state(needsVectors: boolean): Omit<LibraryState, 'embedder'> {
    const count = (where: string) => this.#store.value(`SELECT count(*) FROM files WHERE ${where}`) ?? 0
    const lacksVectors = needsVectors ? 'OR id IN (SELECT file FROM unembedded)' : ''
    return {
      files: count("state IN ('waiting', 'read')"),
      pending: count(`state = 'waiting' ${lacksVectors}`),
      skipped: count("state IN ('skipped', 'other')"),
      // Photos and the like come last, or they would hide the documents that failed.
      notes: this.#store.all(
        "SELECT path, note FROM files WHERE note NOT NULL ORDER BY state = 'other', path LIMIT ?",
        MOST_NOTES,
      ),
      trouble: this.trouble,
    }
  }

  get #waiting(): FileRow | undefined {
    return this.trouble ? undefined : this.#store.all<FileRow>("SELECT * FROM files WHERE state = 'waiting' LIMIT 1")[0]
  }

  async #keepUp(): Promise<never> {
    for (;;) {
      if (this.#waiting || Date.now() >= this.#listAt) await this.#step()
      else await this.#rest()
    }
  }

  async #rest(): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>()
    const timer = setTimeout(resolve, this.#listAt - Date.now())
    this.#wake = resolve
    await promise
    clearTimeout(timer)
  }

  async #step(): Promise<void> {
    const file = Date.now() < this.#listAt ? this.#waiting : undefined
    try {
      await (file ? this.#read(file) : this.#list())
    } catch (error) {
      // What is indexed stays, since a disk that is unplugged will come back.
      this.trouble = `${file ? "it can't be indexed" : "its folder can't be read"} (${codeOf(error)})`
      this.#listAt = Date.now() + LIST_EVERY_MS / 10
    }
    this.#onChange()
  }

  async #list(): Promise<void> {
    const startedAt = Date.now()
    this.#listAt = startedAt + LIST_EVERY_MS
    const listed = await this.#folder.list()
    await this.#checkSameFolder(listed)
    const gone = new Map(this.#store.all<FileRow>('SELECT id, path, stamp FROM files').map((row) => [row.path, row]))
    const changed = listed.filter(({ path, stamp }) => !(gone.get(path)?.stamp === stamp && gone.delete(path)))
    this.#listingMs = Date.now() - startedAt
    for (const { id } of gone.values()) {
      await this.#dropPassages(id)
      this.#store.run('DELETE FROM files WHERE id = ?', id)
    }
    if (gone.size) this.#store.value('PRAGMA wal_checkpoint(TRUNCATE)')
    await this.#inTurns(changed, (each) => this.#addFile(each))
    this.trouble = undefined
  }

  async #checkSameFolder(listed: Listed[]): Promise<void> {
    const identity = await this.#folder.identity()
    if (identity === this.#store.value<string>('SELECT identity FROM folder')) return
    if (!listed.length && this.#store.value('SELECT 1 FROM files')) throw new Error('an empty one has taken its place')
    this.#store.run('REPLACE INTO folder (rowid, identity) VALUES (1, ?)', identity)
  }

  #addFile({ path, stamp, note }: Listed): void {
    const state = note === OTHER_KIND ? 'other' : note ? 'skipped' : 'waiting'
    this.#store.run(
      'INSERT INTO files (path, stamp, state, note) VALUES (?, ?, ?, ?)',
      path,
      stamp,
      state,
      note ?? null,
    )
  }

  async #read({ id, path }: FileRow): Promise<void> {
    const end = (state: string, note?: string) =>
      void this.#store.run('UPDATE files SET state = ?, note = ? WHERE id = ?', state, note ?? null, id)
    await this.#dropPassages(id)
    const read = await this.#folder
      .read(path)
      .then((bytes) => this.#reader.read(path, bytes, NEVER))
      .catch((error) => {
        if (error instanceof Fault && error.code === 'internal') throw error
        end('skipped', error instanceof Fault ? error.message : `It can't be opened (${codeOf(error)}).`)
      })
    if (!read) return
    await this.#inTurns([...passagesOf(read.sections).entries()], ([index, each]) =>
      this.#addPassage(id, path, index + 1, each),
    )
    end('read', unreadPagesNote(read))
  }

  #addPassage(file: number, path: string, number: number, { page, heading, text }: Section): void {
    const query = 'INSERT INTO passages (file, number, page, heading, text) VALUES (?, ?, ?, ?, ?)'
    const id = this.#store.run(query, file, number, page ?? null, heading ?? null, text).lastInsertRowid
    const terms = termsOf([path.replace(/\.\w+$/, ''), page, heading, text].join(' '))
    this.#store.run('INSERT INTO terms (rowid, words) VALUES (?, ?)', id, terms.join(' '))
    this.#store.run('INSERT INTO unembedded VALUES (?, ?)', id, file)
  }

  async #dropPassages(file: number): Promise<void> {
    const passages = this.#store.all<{ id: number }>('SELECT id FROM passages WHERE file = ?', file)
    await this.#inTurns(passages, ({ id }) => {
      this.#vectors.remove(id)
      this.#store.run('DELETE FROM terms WHERE rowid = ?', id)
      this.#store.run('DELETE FROM passages WHERE id = ?', id)
    })
  }

  async #inTurns<Item>(items: Item[], write: (item: Item) => void): Promise<void> {
    for (let at = 0; at < items.length; at += ROWS_AT_A_TIME) {
      this.#store.transaction(() => items.slice(at, at + ROWS_AT_A_TIME).forEach(write))
      await nextTurn()
    }
  }
}
