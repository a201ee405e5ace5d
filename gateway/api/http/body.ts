import type { Context } from 'hono'
import { concatBytes } from '../../../shared/bytes.ts'
import { Fault } from '../../../shared/faults.ts'
import { bodyTooLarge, MAX_BODY_BYTES } from './body-limit.ts'
import { callerIfAny, holdOf } from './draw.ts'
import type { AppEnv } from './env.ts'

/** Routes that anyone may call take only small bodies. */
const MAX_ANONYMOUS_BYTES = 16 * 1024
const MAX_SILENCE_MS = 30_000

/** It gives up on an upload that falls silent, whose person or key is removed, or whose room others need. */
export async function readBody(c: Context<AppEnv>): Promise<Uint8Array> {
  const { connection, intake } = c.env
  const caller = callerIfAny(c)
  const limit = caller || c.get('isOwner') ? MAX_BODY_BYTES : MAX_ANONYMOUS_BYTES
  if (Number(c.req.header('content-length')) > limit) throw bodyTooLarge(limit)
  if (caller) intake.work.check(caller.user)

  const hold = holdOf(c)
  const { promise, resolve, reject } = Promise.withResolvers<void>()
  hold.onEvicted = reject
  const unwatch = caller && intake.people.watch(caller, { abort: reject })
  let pieces: Uint8Array[] | undefined = []
  let size = 0
  let heardAt = Date.now()
  let timer = setTimeout(checkSilence, MAX_SILENCE_MS)

  function checkSilence() {
    const left = heardAt + MAX_SILENCE_MS - Date.now()
    if (left > 0) timer = setTimeout(checkSilence, left)
    else reject(new Fault('upload_stalled'))
  }

  function take(piece: Uint8Array) {
    if (!pieces) throw new Fault('cancelled')
    size += piece.length
    if (size > limit) throw bodyTooLarge(limit)
    hold.growTo(size)
    heardAt = Date.now()
    pieces.push(piece)
  }

  try {
    connection.read(take).then(resolve, reject)
    await promise
    // Many uploads can begin before any of them is charged.
    if (caller) intake.work.check(caller.user)
    return concatBytes(pieces)
  } finally {
    pieces = undefined
    hold.onEvicted = undefined
    clearTimeout(timer)
    unwatch?.()
  }
}
