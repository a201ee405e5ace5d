import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { startGateway } from '../../gateway/runtime/node/server.ts'
import { type GatewayConfig, gatewayConfig } from '../../shared/config/schema.ts'
import { log, startLogging } from '../../shared/log.ts'
import { newSecret } from '../../shared/secrets.ts'
import { loadConfig, readTextFile } from '../config-file.ts'
import { packagePath } from '../package-root.ts'
import { runUntilStopped } from './lifetime.ts'

function adminKeyOf(dataDir: string): string {
  if (process.env.HEARTHGATE_ADMIN_KEY) return process.env.HEARTHGATE_ADMIN_KEY
  const file = join(dataDir, 'admin.key')
  if (!existsSync(file)) writeFileSync(file, `${newSecret('hga_')}\n`, { mode: 0o600, flush: true })
  return readTextFile(file).trim()
}

/** Starts the gateway, and leaves its address and admin key where the other commands look for them. */
export async function openGateway(config: GatewayConfig) {
  mkdirSync(config.dataDir, { recursive: true, mode: 0o700 })
  const adminKey = adminKeyOf(config.dataDir)
  const gateway = await startGateway(config, adminKey, packagePath('dist/web'))
  writeFileSync(join(config.dataDir, 'gateway.url'), `${gateway.url}\n`)
  return { ...gateway, adminKey }
}

export async function runGateway(flags: { config?: string }): Promise<void> {
  const config = loadConfig(gatewayConfig, flags.config)
  startLogging()
  const gateway = await openGateway(config)
  log.info('listening on {url}', { url: gateway.url })
  await runUntilStopped(gateway.stop)
}
