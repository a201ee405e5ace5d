import { and, eq } from 'drizzle-orm'
import type { Entry } from '../../../shared/api/settings.ts'
import { addressOf } from '../../../shared/config/entries.ts'
import type { Database } from '../store/database.ts'
import { settings as table } from '../store/tables/settings.ts'
import { SecretBox } from './secret-box.ts'

/** Its `value` is without its secret. */
export interface StoredEntry extends Entry {
  secret?: string
  enabled: boolean
  position: number
}

const rowOf = ({ section, name }: Entry) => and(eq(table.section, section), eq(table.name, name))

/** The dashboard's entries in the database, where no secret is in the clear. */
export class StoredEntries {
  readonly #db: Database
  readonly #box: SecretBox

  constructor(db: Database, adminKey: string) {
    this.#db = db
    this.#box = new SecretBox(adminKey)
  }

  read(): Promise<StoredEntry[]> {
    const rows = this.#db.select().from(table).orderBy(table.position).all()
    return Promise.all(
      rows.map(async (row) => ({
        ...row,
        secret: row.secret ? await this.#box.open(row.secret, addressOf(row)) : undefined,
      })),
    )
  }

  async write(entry: StoredEntry): Promise<void> {
    const row = { ...entry, secret: entry.secret ? await this.#box.seal(entry.secret, addressOf(entry)) : null }
    this.#db
      .insert(table)
      .values(row)
      .onConflictDoUpdate({ target: [table.section, table.name], set: row })
      .run()
  }

  /** All of these changes are made, or none. */
  update(...changes: [Entry, Partial<Pick<StoredEntry, 'enabled' | 'position'>>][]): void {
    this.#db.transaction(() => {
      for (const [entry, fields] of changes) this.#db.update(table).set(fields).where(rowOf(entry)).run()
    })
  }

  remove(entry: Entry): void {
    this.#db.delete(table).where(rowOf(entry)).run()
  }
}
