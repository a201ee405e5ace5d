// The soak's engines, in a process of their own so that they can be killed and frozen.
import { startEngine } from '../support/engine.ts'
import { answerRightly } from './answers.ts'
import { OLLAMA_ROUTES } from './ollama.ts'

const [port, ollamaPort] = process.argv.slice(2).map(Number)
await startEngine({ port: ollamaPort, record: false, routes: OLLAMA_ROUTES })
const engine = await startEngine({ port, record: false })
engine.fallback = answerRightly
