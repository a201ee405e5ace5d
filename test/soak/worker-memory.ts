// The memory probe can't be loaded into workerd, so the soak asks the inspector of the wrangler that it started.
import { execFileSync } from 'node:child_process'
import { on, once } from 'node:events'
import type { Part } from '../support/part.ts'

const PATIENCE_MS = 30_000

/** Megabytes: what is live in the isolate after a garbage collection, and what the larger workerd process holds. */
export async function workerMemoryOf(gateway: Part): Promise<{ live: number; rss: number }> {
  const group = execFileSync('ps', ['-A', '-ww', '-o', 'pgid=,rss=,args='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([leader]) => Number(leader) === gateway.pid)
  const kilobytes = group.filter(([, , program]) => program.endsWith('workerd')).map(([, rss]) => Number(rss))
  const port = /--inspector-port=(\d+)/.exec(group.flat().join(' '))[1]

  const signal = AbortSignal.timeout(PATIENCE_MS)
  const inspector = new WebSocket(`ws://127.0.0.1:${port}/ws`, { headers: { origin: 'http://localhost' } })
  let lastId = 0
  async function call(method: string) {
    inspector.send(JSON.stringify({ id: ++lastId, method }))
    for await (const [{ data }] of on(inspector, 'message', { signal })) {
      const { id, result } = JSON.parse(data)
      if (id === lastId) return result
    }
  }
  try {
    await once(inspector, 'open', { signal })
    // A snapshot collects the garbage first.
    await call('HeapProfiler.takeHeapSnapshot')
    const { usedSize, backingStorageSize } = await call('Runtime.getHeapUsage')
    return { live: (usedSize + backingStorageSize) / 2 ** 20, rss: Math.max(...kilobytes) / 1024 }
  } finally {
    inspector.close()
  }
}
