// npm run soak -- [SEED] [--runtime node|worker] [--streams 500] [--rounds 3] [--calm SECONDS]
import { parseArgs } from 'node:util'
import { RUNTIMES } from '../support/home.ts'
import { complaintsOf } from './complaints.ts'
import { soak } from './soak.ts'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    runtime: { type: 'string' },
    streams: { type: 'string', default: '500' },
    rounds: { type: 'string', default: '3' },
    calm: { type: 'string', default: '45' },
  },
})
const runtimes = RUNTIMES.filter((runtime) => runtime === (values.runtime ?? runtime))
if (!runtimes.length) throw new Error(`--runtime must be ${RUNTIMES.join(' or ')}.`)
const size = { streams: Number(values.streams), rounds: Number(values.rounds), calmSeconds: Number(values.calm) }

let hasFailed = false
for (const runtime of runtimes) {
  const result = await soak({ runtime, ...size, seed: positionals[0] ?? '1' })
  const complaints = complaintsOf(result)
  console.dir({ ...result, complaints }, { depth: null, breakLength: 160 })
  hasFailed ||= complaints.length > 0
}
process.exit(hasFailed ? 1 : 0)
