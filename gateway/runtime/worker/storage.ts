import { Fault } from '../../../shared/faults.ts'
import type { SqlStorage } from '../../state/store/database.ts'

/** One object's limit on the free plan. The object can't tell which plan it is on. */
const FREE_PLAN_BYTES = 1e9

/** Undefined for any other error. workerd's errors have no code but the one in their message. */
export function asFullStore(cause: unknown): Fault | undefined {
  if (!String(cause).includes('SQLITE_FULL')) return undefined
  const message = "The gateway's storage on Cloudflare is full. Delete some conversations, or raise the plan."
  return new Fault('storage_failed', message, { cause })
}

/** A Durable Object's storage, whose failure when full is one of our faults. */
export function objectStorage(storage: DurableObjectStorage): SqlStorage {
  function reportingFull<T>(work: () => T): T {
    try {
      return work()
    } catch (cause) {
      throw asFullStore(cause) ?? cause
    }
  }
  return {
    sql: { exec: (query, ...params) => reportingFull(() => storage.sql.exec(query, ...params)) },
    transactionSync: (work) => reportingFull(() => storage.transactionSync(work)),
    size: () => ({ bytes: storage.sql.databaseSize, limit: FREE_PLAN_BYTES }),
  }
}
