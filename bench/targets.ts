// What the load is aimed at: the engine itself, hearthgate, and Portkey.
import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { CACHE } from '../cli/first-run/programs.ts'
import { type HomeOptions, startHome } from '../test/support/home.ts'
import { freePort } from '../test/support/network.ts'
import { Part } from '../test/support/part.ts'
import { writeConfig } from '../test/support/runtimes.ts'

export interface Target {
  url: string
  headers: Record<string, string>
  /** The processes whose CPU time counts. */
  pids: number[]
  stop(): Promise<unknown>
}

async function startServer(commandFor: (port: number) => string[]): Promise<Target> {
  const port = await freePort()
  const url = `http://127.0.0.1:${port}`
  const part = new Part(
    () => ({ command: [process.execPath, ...commandFor(port)], env: { NODE_ENV: 'production' } }),
    () => fetch(url),
  )
  await part.start()
  return { url, headers: {}, pids: [part.pid], stop: () => part.kill() }
}

export const startDirect = () => startServer((port) => [join(import.meta.dirname, 'engine.ts'), `${port}`])

export async function startPortkey(engine: Target): Promise<Target> {
  const folder = join(CACHE, 'portkey')
  const main = join(folder, 'node_modules/@portkey-ai/gateway/build/start-server.js')
  if (!existsSync(main)) {
    // With a newer server package it can't stream.
    writeConfig(join(folder, 'package.json'), {
      dependencies: { '@portkey-ai/gateway': '1.15.2' },
      overrides: { '@hono/node-server': '1.13.8' },
    })
    execFileSync('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund', '--prefix', folder], {
      stdio: ['ignore', 2, 2],
    })
  }
  const server = await startServer((port) => [
    '--import',
    import.meta.resolve('./loopback-only.js'),
    main,
    `--port=${port}`,
    '--headless',
  ])
  return {
    ...server,
    headers: {
      authorization: 'Bearer none',
      'x-portkey-provider': 'openai',
      'x-portkey-custom-host': `${engine.url}/v1`,
    },
  }
}

/** Two processes, with keys, limits, records and the guard on. */
export async function startHearthgate(engine: Target, options: HomeOptions = {}) {
  const home = await startHome({ ...options, daemon: { engines: [{ url: engine.url, slots: 64 }], ...options.daemon } })
  const { key } = await home.addUser('bench', { tokensPerDay: 1e12, tools: ['office'] })
  return {
    home,
    url: home.url,
    headers: { authorization: `Bearer ${key}` },
    pids: [home.gateway.pid, home.daemon.pid],
    stop: () => home.stop(),
  }
}
