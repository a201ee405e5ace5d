// A thread of the reading process, which still runs while a parser holds the main one. It caps all of the process's
// memory, where V8's own limit leaves ArrayBuffers out, and it ends the process if the daemon has died.
import { writeSync } from 'node:fs'
import { parentPort, workerData } from 'node:worker_threads'
import { OUT_OF_MEMORY } from './protocol.ts'

const { memoryBytes, daemonId } = workerData as { memoryBytes: number; daemonId: number }
const end = () => process.kill(process.pid, 'SIGKILL')

setInterval(() => {
  // Windows keeps the old parent's id, but ends a process's children by itself.
  if (process.ppid !== daemonId) end()
  if (process.memoryUsage.rss() <= memoryBytes) return
  try {
    writeSync(2, OUT_OF_MEMORY)
  } finally {
    end()
  }
}, 25)
parentPort?.postMessage('watching')
