// The gateway's own work on a model that has let a request down: loading it, and probing it.
import { collect } from '../../../shared/events.ts'
import { Fault, type FaultCode, toFault } from '../../../shared/faults.ts'
import type { Place } from './host.ts'
import { chatOn, warmOn } from './operations.ts'
import type { Schedule } from './placement.ts'

/** After this long a probe gives its slot back, since some engines recover only from a cancel. */
const PROBE_MS = 120_000

const ENGINE_FAULTS = new Set<FaultCode>([
  'engine_error',
  'engine_unavailable',
  'incomplete',
  'stalled',
  'protocol_error',
])

/** Whether a broken engine could be the cause, as opposed to the request alone. */
export const mayBeEngineFault = ({ code }: Fault) => ENGINE_FAULTS.has(code)

/** Loads a cold model and probes a doubted one, as one background job. It never rejects. */
export async function checkUp(place: Place, schedule: Schedule): Promise<void> {
  const { health, profile } = place
  if (health.isBeingChecked || (profile.loaded && !health.needsProbe)) return
  health.isBeingChecked = true
  try {
    await schedule.runInBackground(place, async () => {
      // If the load fails, so does the probe.
      if (!profile.loaded) await warmOn(place.host.link, place.engine.id, profile.name).catch(() => {})
      if (health.needsProbe) await probe(place, schedule)
    })
  } catch {
    // The host has gone, which placement sees for itself.
  } finally {
    health.isBeingChecked = false
  }
}

async function probe({ host, engine, profile, health }: Place, schedule: Schedule): Promise<void> {
  const chat = {
    model: profile.name,
    messages: [{ role: 'user' as const, content: 'Hi' }],
    maxTokens: 1,
    think: false,
    params: {},
  }
  const stop = new AbortController()
  const timer = setTimeout(() => stop.abort(new Fault('stalled')), PROBE_MS)
  const beganAlone = schedule.running(host) === 1
  health.probeSince = Date.now()
  try {
    await collect(chatOn(host, engine.id, chat, stop.signal))
    health.answered()
  } catch (error) {
    // Somebody's request in another slot can cause an error too, by filling a context that the slots share.
    const wasAlone = beganAlone && schedule.running(host) === 1
    if (health.isSilent || (wasAlone && mayBeEngineFault(toFault(error)))) health.probeFailed()
  } finally {
    health.probeSince = undefined
    clearTimeout(timer)
  }
}
