// The reading process. Its arguments are its cap on memory and the daemon's process id.
import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import { toFault } from '../../shared/faults.ts'
import { readDocument } from './formats.ts'
import { watchdogPath } from './paths.ts'
import type { Outcome, Reply, Request } from './protocol.ts'

const send = (reply: Reply) => process.send?.(reply)

async function outcomeOf({ name, bytes }: Request): Promise<Outcome> {
  try {
    return { text: await readDocument(name, Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)) }
  } catch (error) {
    const { code, message, details } = toFault(error)
    return { code, message, problem: details.problem }
  }
}

const [memoryBytes, daemonId] = process.argv.slice(2).map(Number)
const watchdog = new Worker(watchdogPath(), { workerData: { memoryBytes, daemonId } })
const ready = once(watchdog, 'message').then(() => send('ready'))
ready.catch((error) => {
  console.error(error)
  process.exit(1)
})

// On a damaged file, pdf.js rejects promises that nobody awaits, besides the one that tells us.
process.on('unhandledRejection', () => {})
process.on('disconnect', () => process.exit())
process.on('message', async (request: Request) => {
  await ready
  send({ ...(await outcomeOf(request)), memoryBytes: process.memoryUsage.rss() })
})
