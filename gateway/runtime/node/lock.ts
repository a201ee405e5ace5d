import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { Fault } from '../../../shared/faults.ts'

const SQLITE_BUSY = 5
/** A gateway that was just told to stop may need a moment to let go. */
const PATIENCE_MS = 1000

/**
 * Claims a data folder for this gateway, and returns the way to give it up. It holds a lock on an empty SQLite file,
 * since that is a lock which the system itself ends with the process, on every platform.
 */
export function lockDataDir(dataDir: string): () => void {
  const lock = new DatabaseSync(join(dataDir, 'gateway.lock'))
  try {
    lock.exec(`PRAGMA busy_timeout = ${PATIENCE_MS}; PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE`)
  } catch (error) {
    lock.close()
    if ((error as { errcode?: number }).errcode !== SQLITE_BUSY) throw error
    throw new Fault('setup', `another gateway is running on ${dataDir}: stop it, or give this one its own "dataDir".`)
  }
  return () => lock.close()
}
