import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, openSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Fault } from '../../shared/faults.ts'
import { CACHE } from './programs.ts'

const START_MS = 60_000

export interface Running {
  stop(): Promise<void>
}

/** Runs `ollama serve` at `url` until it is stopped, or this process ends. */
export async function startOllama(program: string, url: string, env: Record<string, string> = {}): Promise<Running> {
  mkdirSync(CACHE, { recursive: true })
  const logFile = join(CACHE, 'ollama.log')
  const log = openSync(logFile, 'w')
  const child = spawn(program, ['serve'], {
    env: { ...process.env, OLLAMA_HOST: url, OLLAMA_NO_CLOUD: '1', ...env },
    stdio: ['ignore', log, log],
    // Ctrl-C must not reach it while answers are still draining.
    detached: process.platform !== 'win32',
  })
  const exited = once(child, 'exit').catch(() => {})
  process.on('exit', () => child.kill())
  const stop = async () => {
    child.kill()
    await exited
  }
  for (const deadline = Date.now() + START_MS; child.exitCode === null && Date.now() < deadline; await sleep(100))
    if ((await fetch(`${url}/api/version`).catch(() => undefined))?.ok) return { stop }
  await stop()
  throw new Fault('setup', `Ollama did not start: see ${logFile}`)
}
