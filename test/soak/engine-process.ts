// The soak's engine, in a process of its own so that it can be killed and frozen.
import { startEngine } from '../support/engine.ts'
import { answerRightly } from './answers.ts'

const engine = await startEngine({ port: Number(process.argv[2]), record: false })
engine.fallback = answerRightly
