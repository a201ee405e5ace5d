// The ordinary members' traffic.
import { setTimeout as sleep } from 'node:timers/promises'
import { seeded } from './random.ts'

export const HANG_MS = 90_000

const nameOf = (error) => error.error?.code ?? (error.status ? `bare ${error.status}` : 'connection lost')

/** Keeps `streams` requests under way until `during` ends. It times each kind, and each piece of a stream's text. */
export async function underLoad(kinds, streams: number, name: string, during: () => Promise<unknown>) {
  const outcomes: Record<string, number> = {}
  const longestMs: Record<string, number> = {}
  const note = (what: string, ms: number) => {
    longestMs[what] = Math.max(longestMs[what] ?? 0, Math.round(ms))
  }
  let running = true
  const workers = Array.from({ length: streams }, async (_, worker) => {
    const random = seeded(`${name} ${worker}`)
    await sleep(random.between(0, 2000))
    for (let n = 0; running; n++) {
      const signal = AbortSignal.timeout(HANG_MS)
      const sentAt = performance.now()
      const kind = random.pick(kinds)
      const ending = await kind(`${name}-${worker}-${n}`, { signal, onWait: (ms) => note('pieceOfText', ms) }).then(
        (right) => (right ? 'right' : 'wrong'),
        (error) => `error: ${nameOf(error)}`,
      )
      note(kind.name, performance.now() - sentAt)
      const outcome = signal.aborted ? 'hung' : ending
      outcomes[outcome] = (outcomes[outcome] ?? 0) + 1
      if (outcome !== 'right') await sleep(random.between(200, 1500))
    }
  })
  await during().finally(() => (running = false))
  await Promise.all(workers)
  return { outcomes, longestMs }
}
