import { childOf } from '../../../shared/abort.ts'
import {
  append,
  type Backend,
  type ChatEvent,
  finishOf,
  isToken,
  PROGRESS,
  statusBatch,
} from '../../../shared/events.ts'
import { Fault } from '../../../shared/faults.ts'

/** After so many fresh starts a job is left to finish. */
const MOST_STOPS = 3
/** About a minute of writing, which is no title and has cost too much to be thrown away. */
const MOST_HELD_BATCHES = 1000
const GAVE_WAY = new Fault('cancelled')

/**
 * Lets a chat stop background work, which then starts again. That is possible only while the caller has been given
 * nothing, so a whole reply is held until its end, and a stream is safe from its first token.
 */
export const givingWay = (inSlot: (giveWay: () => void) => Backend, isStream: boolean): Backend =>
  async function* (chat, parent) {
    for (let stops = 0; ; stops++) {
      const { controller, detach } = childOf(parent)
      let mayStop = stops < MOST_STOPS
      let batches = 0
      const held: ChatEvent[] = []
      const giveWay = () => mayStop && controller.abort(GAVE_WAY)
      try {
        for await (const batch of inSlot(giveWay)(chat, controller.signal)) {
          controller.signal.throwIfAborted()
          if (!batch.some(isToken)) {
            yield batch
            continue
          }
          for (const event of batch) append(held, event)
          if (isStream || finishOf(batch) || ++batches > MOST_HELD_BATCHES) mayStop = false
          yield mayStop ? [PROGRESS] : held.splice(0)
        }
        return
      } catch (error) {
        if (controller.signal.reason !== GAVE_WAY) throw error
      } finally {
        detach()
      }
      yield statusBatch({ state: 'queued', place: 1 })
    }
  }
