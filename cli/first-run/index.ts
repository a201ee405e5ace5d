import { existsSync } from 'node:fs'
import { discoverEngines } from '../../daemon/engines/discover.ts'
import { OLLAMA_URL } from '../../daemon/engines/places.ts'
import type { DaemonConfig } from '../../shared/config/schema.ts'
import { Fault } from '../../shared/faults.ts'
import { startProgress } from '../progress.ts'
import { confirm, printable } from '../terminal.ts'
import { type Running, startOllama } from './ollama-server.ts'
import { condaInstall, condaPath, isOnPath } from './programs.ts'

const MB = 1_000_000

/** Sees to it that there is a model to talk to. Whatever fails here, the gateway still starts and keeps looking. */
export async function ensureEngine({ daemon }: DaemonConfig): Promise<Running> {
  let started: Running = { stop: async () => {} }
  if (daemon.engines) return started
  try {
    const look = async () => (await discoverEngines(daemon)).filter(({ online }) => online)
    if (!(await look()).length) {
      const program = await findOllama()
      console.error('No engine is running, so Ollama is being started.')
      started = await startOllama(program, OLLAMA_URL)
    }
    const engines = await look()
    const ollama = engines.find(({ kind }) => kind === 'ollama')
    if (ollama?.url && engines.every(({ models }) => !models.length)) await bringModels(ollama.url)
  } catch (error) {
    console.error(printable((error as Error).message))
    console.error('Install Ollama from https://ollama.com and run "ollama pull qwen3:8b". It will be found by itself.')
  }
  return started
}

async function findOllama(): Promise<string> {
  if (isOnPath('ollama')) return 'ollama'
  const installed = condaPath('ollama', 'ollama')
  if (existsSync(installed)) return installed
  if (!isOnPath('micromamba')) throw new Fault('setup', 'No engine was found.')
  await announce(`No engine was found. Ollama will be installed from conda-forge, as ${installed}.`)
  return condaInstall('ollama', 'ollama')
}

async function bringModels(url: string): Promise<void> {
  const { CHAT_MODELS, EMBEDDING_MODELS, firstAvailable, importModel } = await import('./starter-models.ts')
  const models = await Promise.all([CHAT_MODELS, EMBEDDING_MODELS].map(firstAvailable))
  const lines = models.map(({ repo, bytes }) => `  ${repo} (${Math.ceil(bytes / MB)} MB)`)
  await announce(`Ollama has no model. These will be downloaded from Hugging Face:\n${lines.join('\n')}`)
  for (const model of models) {
    const progress = startProgress(Math.floor(model.bytes / MB), 0, `MB of ${model.repo}`)
    let bytes = 0
    await importModel(url, model, (count) => {
      const before = Math.floor(bytes / MB)
      bytes += count
      for (let n = before; n < Math.floor(bytes / MB); n++) progress.advance(`MB of ${model.repo}`)
    }).finally(progress.end)
  }
}

async function announce(plan: string): Promise<void> {
  console.error(plan)
  if (process.stdin.isTTY && !(await confirm('Go ahead?', true))) throw new Fault('setup', 'Nothing was downloaded.')
}
