// npm run soak -- [SEED] [--runtime node|worker] [--streams N] [--rounds 3] [--calm SECONDS]
import { parseArgs } from 'node:util'
import { RUNTIMES } from '../support/home.ts'
import { complaintsOf } from './complaints.ts'
import { soak } from './soak.ts'

/** One Durable Object behind wrangler's proxy carries far less than Node does. */
const STREAMS = { node: 500, worker: 150 }

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    runtime: { type: 'string' },
    streams: { type: 'string' },
    rounds: { type: 'string', default: '3' },
    calm: { type: 'string', default: '45' },
  },
})
const runtimes = RUNTIMES.filter((runtime) => runtime === (values.runtime ?? runtime))
if (!runtimes.length) throw new Error(`--runtime must be ${RUNTIMES.join(' or ')}.`)
const size = { rounds: Number(values.rounds), calmSeconds: Number(values.calm) }

// The soak's processes are ended on exit, which a signal would skip.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1))

let hasFailed = false
for (const runtime of runtimes) {
  const streams = Number(values.streams ?? STREAMS[runtime])
  const result = await soak({ runtime, streams, ...size, seed: positionals[0] ?? '1' })
  const complaints = complaintsOf(result)
  console.dir({ ...result, complaints }, { depth: null, breakLength: 160 })
  hasFailed ||= complaints.length > 0
}
process.exit(hasFailed ? 1 : 0)
