// A backup may be larger than a request or than memory, so it arrives in pieces that wait in storage.
import { and, eq, lt } from 'drizzle-orm'
import type { Database } from '../store/database.ts'
import { restorePieces as pieces } from '../store/tables/backup.ts'

const ABANDONED_MS = 6 * 3_600_000

export function keepPiece(db: Database, upload: string, position: number, text: string): void {
  db.insert(pieces).values({ upload, position, text, at: Date.now() }).onConflictDoNothing().run()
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
