import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { freePort } from './network.ts'
import { BIN, type Env, type Launch, ROOT } from './part.ts'

export const RUNTIMES = ['node', 'worker'] as const
export type Runtime = (typeof RUNTIMES)[number]

const WRANGLER = `${ROOT}node_modules/wrangler/bin/wrangler.js`

/** Keeps wrangler off the network, and its files in `folder`. */
export const offlineWrangler = (folder: string): Env => ({
  WRANGLER_SEND_METRICS: 'false',
  WRANGLER_SEND_ERROR_REPORTS: 'false',
  WRANGLER_HIDE_BANNER: 'true',
  CLOUDFLARE_CF_FETCH_ENABLED: 'false',
  XDG_CONFIG_HOME: folder,
  WRANGLER_REGISTRY_PATH: join(folder, 'registry'),
})

/** JSON is YAML. */
export function writeConfig(file: string, config: object): string {
  mkdirSync(join(file, '..'), { recursive: true })
  writeFileSync(file, JSON.stringify(config, null, 2))
  return file
}

interface GatewayLaunch {
  port: number
  folder: string
  dataDir: string
  configFile: string
  config: object
  env: Env
  wranglerConfig?: string
}

export async function launchGateway(runtime: Runtime, settings: GatewayLaunch): Promise<Launch> {
  const { port, folder, dataDir, configFile, config, env } = settings
  if (runtime === 'node')
    return { command: [process.execPath, BIN, 'gateway', '--config', configFile], cwd: folder, env }
  const variables = Object.entries({ ...env, HEARTHGATE_CONFIG: JSON.stringify(config) })
  // An env file, even an empty one, keeps wrangler from reading the developer's .dev.vars.
  writeFileSync(join(folder, 'empty.env'), '')
  const flags = {
    config: settings.wranglerConfig ?? `${ROOT}wrangler.toml`,
    ip: '127.0.0.1',
    port,
    'inspector-port': await freePort(),
    'persist-to': dataDir,
    'env-file': join(folder, 'empty.env'),
  }
  return {
    command: [
      process.execPath,
      WRANGLER,
      'dev',
      ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`),
      ...variables.map(([name, value]) => `--var=${name}:${value}`),
    ],
    cwd: folder,
    env: offlineWrangler(folder),
  }
}
