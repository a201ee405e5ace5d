import type { StorageUse } from '../../../shared/api/status.ts'
import { Fault } from '../../../shared/faults.ts'
import { english } from '../../../shared/messages/index.ts'
import { storageLabel } from '../../../shared/status-wording.ts'
import type { SqlStorage } from './database.ts'

/** The rest is kept for keys, departures and backups. A write that finds the store full can also reset a Durable Object. */
const MOST_USED = 0.95

/** How much of the storage is used. Whatever stores a lot asks it first. */
export class StorageRoom {
  readonly #storage: Pick<SqlStorage, 'size'>
  readonly #limitMb: () => number | undefined

  constructor(storage: Pick<SqlStorage, 'size'>, limitMb: () => number | undefined) {
    this.#storage = storage
    this.#limitMb = limitMb
  }

  get use(): StorageUse {
    const { bytes, limit } = this.#storage.size()
    const limitMb = this.#limitMb()
    return { bytes, limit: limitMb ? limitMb * 1e6 : limit }
  }

  /** Belongs at the end of a transaction, which it undoes by throwing. */
  check(): void {
    const { use } = this
    if (use.bytes > MOST_USED * use.limit)
      throw new Fault(
        'storage_failed',
        `The gateway's storage would be full (${storageLabel(english, use)}). Delete some conversations, or ask the owner for more room (storage.limitMb).`,
      )
  }
}
