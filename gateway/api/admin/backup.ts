import { Hono } from 'hono'
import * as z from 'zod'
import { PIECE_CHARACTERS } from '../../../shared/api/backup.ts'
import { Fault, toFault } from '../../../shared/faults.ts'
import { logFault } from '../../../shared/log.ts'
import { restore } from '../../state/backup/restore.ts'
import { dropSnapshot, snapshot } from '../../state/backup/snapshot.ts'
import { dropAbandonedUploads, dropUpload, keepPiece, piecesOf } from '../../state/backup/upload.ts'
import type { Database } from '../../state/store/database.ts'
import type { StorageRoom } from '../../state/store/room.ts'
import type { AppEnv } from '../http/env.ts'
import { readBodyAs } from '../http/json.ts'
import { openStream, type Stream } from '../http/stream.ts'

const MAX_PIECES = 40_000

const piece = z.object({ position: z.int().min(0).lt(MAX_PIECES), text: z.string().max(PIECE_CHARACTERS) })
const restoreOptions = z.object({ skip: z.array(z.string()).default([]) })

/** All that the gateway keeps in memory as well as in storage. */
export interface Caches {
  flush(): void
  reload(): Promise<void>
}

export function backupRoutes(db: Database, room: StorageRoom, caches: Caches): Hono<AppEnv> {
  dropSnapshot(db)
  dropAbandonedUploads(db)
  let backingUp = false

  async function send(stream: Stream, callerLeft: AbortSignal) {
    backingUp = true
    try {
      for (const line of snapshot(db)) {
        await stream.write(`${JSON.stringify(line)}\n`)
        if (callerLeft.aborted) break
      }
    } catch (error) {
      const fault = toFault(error)
      logFault(fault)
      stream.write(`${JSON.stringify({ error: fault.message })}\n`)
    } finally {
      backingUp = false
      stream.end()
    }
  }

  return new Hono<AppEnv>()
    .get('/backup', (c) => {
      if (backingUp) throw new Fault('conflict', 'Another backup is under way.')
      caches.flush()
      const left = new AbortController()
      const stream = openStream(c, {
        contentType: 'application/x-ndjson',
        keepAlive: () => '\n',
        onClose: () => left.abort(),
      })
      void send(stream, left.signal)
      return stream.response
    })
    .put('/restore/:upload', async (c) => {
      const { position, text } = await readBodyAs(c, piece)
      if (position === 0) dropAbandonedUploads(db)
      keepPiece(db, room, c.req.param('upload'), position, text)
      return c.json({ position })
    })
    .post('/restore/:upload', async (c) => {
      const upload = c.req.param('upload')
      try {
        const { skip } = await readBodyAs(c, restoreOptions)
        // Or what is only in memory would later be written over the restored rows.
        caches.flush()
        const rows = restore(db, room, piecesOf(db, upload), skip)
        await caches.reload()
        return c.json({ rows })
      } finally {
        dropUpload(db, upload)
      }
    })
}
