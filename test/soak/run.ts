// npm run soak -- [SEED]
import { complaintsOf, soak } from './soak.ts'

const result = await soak({ streams: 500, rounds: 3, calmSeconds: 45, seed: process.argv[2] ?? '1' })
const complaints = complaintsOf(result)
console.dir({ ...result, complaints }, { depth: null })
process.exit(complaints.length ? 1 : 0)
