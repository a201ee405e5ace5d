import type { Part } from './part.ts'
import { waitFor } from './wait.ts'

/** Give this as `env` to the processes to be measured. */
export const MEMORY_PROBE = { NODE_OPTIONS: `--expose-gc --import=${import.meta.resolve('./memory-probe.js')}` }

/** Megabytes: what is live after a garbage collection, and what the process holds. */
export async function memoryOf(part: Part): Promise<{ live: number; rss: number }> {
  const reports = () => part.log.match(/(?<=^memory )\{.*\}$/gm) ?? []
  const before = reports().length
  process.kill(part.pid, 'SIGUSR2')
  const { live, rss } = JSON.parse(await waitFor('a memory report', () => reports()[before]))
  return { live: live / 2 ** 20, rss: rss / 2 ** 20 }
}
