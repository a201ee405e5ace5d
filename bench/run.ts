// npm run bench -- [NAME...]. docs/performance.md gives the method of each.
import { cpus } from 'node:os'
import { footprint } from './footprint.ts'
import { guardCost } from './guard.ts'
import { interfaces, worker } from './interfaces.ts'
import { library } from './library.ts'
import { dashboard, webChat } from './pages.ts'
import { peers } from './peers.ts'
import { preparing, returningToLlama, returningToOllama } from './returning.ts'
import { failover, flood, realFlood } from './waiting.ts'

const USUAL = {
  peers,
  flood,
  preparing,
  failover,
  guard: guardCost,
  interfaces,
  worker,
  dashboard,
  web: webChat,
  library,
  footprint,
}
const ALL = { ...USUAL, ollama: realFlood, 'returning-ollama': returningToOllama, 'returning-llama': returningToLlama }

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(USUAL)
if (!names.every((name) => Object.hasOwn(ALL, name))) {
  console.error(`Name any of: ${Object.keys(ALL).join(', ')}`)
  process.exit(1)
}
console.log(`Node ${process.versions.node} on ${cpus().length} × ${cpus()[0].model}`)
for (const name of names) {
  console.log(`\n${name}`)
  console.table(await ALL[name]())
}
process.exit(0)
