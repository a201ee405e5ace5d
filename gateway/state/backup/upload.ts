// A backup may be larger than a request or than memory, so it arrives in pieces that wait in storage.
import { and, eq, lt } from 'drizzle-orm'
import type { Database } from '../store/database.ts'
import type { StorageRoom } from '../store/room.ts'
import { restorePieces as pieces } from '../store/tables/backup.ts'

const ABANDONED_MS = 6 * 3_600_000

/** An upload that has no room is dropped, or it would keep the store full. */
export function keepPiece(db: Database, room: StorageRoom, upload: string, position: number, text: string): void {
  try {
    db.insert(pieces).values({ upload, position, text, at: Date.now() }).onConflictDoNothing().run()
    room.check()
  } catch (error) {
    dropUpload(db, upload)
    throw error
  }
}

export function dropUpload(db: Database, upload: string): void {
  db.delete(pieces).where(eq(pieces.upload, upload)).run()
}

export function dropAbandonedUploads(db: Database): void {
  db.delete(pieces)
    .where(lt(pieces.at, Date.now() - ABANDONED_MS))
    .run()
}

/** The uploaded text, one piece at a time. */
export function* piecesOf(db: Database, upload: string): Generator<string> {
  for (let position = 0; ; position++) {
    const where = and(eq(pieces.upload, upload), eq(pieces.position, position))
    const piece = db.select({ text: pieces.text }).from(pieces).where(where).get()
    if (!piece) return
    yield piece.text
  }
}
