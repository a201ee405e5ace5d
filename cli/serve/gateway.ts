import { mkdirSync } from 'node:fs'
import { startGateway } from '../../gateway/runtime/node/server.ts'
import { type GatewayConfig, gatewayConfig } from '../../shared/config/schema.ts'
import { log, startLogging } from '../../shared/log.ts'
import { GatewayClient } from '../admin/client.ts'
import { loadConfig } from '../config-file.ts'
import { adminKeyOf, readNote, writeNote } from '../data-dir.ts'
import { readFlags } from '../flags.ts'
import { packagePath } from '../package-root.ts'
import type { ServeFlags } from './flags.ts'
import { runUntilStopped } from './lifetime.ts'

export const withListenFlag = <Config extends GatewayConfig>(config: Config, flags: ServeFlags): Config =>
  flags.listen ? { ...config, ...readFlags(gatewayConfig.pick({ listen: true }), { listen: flags.listen }) } : config

/** Starts the gateway, and leaves its address and admin key where the other commands look for them. */
export async function openGateway(config: GatewayConfig) {
  const adminKey = adminKeyOf(config.dataDir)
  mkdirSync(config.dataDir, { recursive: true, mode: 0o700 })
  const gateway = await startGateway(config, adminKey, packagePath('dist/web'))
  // On a full disk it must still start, with the address that it left last time.
  if (readNote(config.dataDir, 'gateway.url') !== gateway.url) writeNote(config.dataDir, 'gateway.url', gateway.url)
  return { ...gateway, admin: new GatewayClient(gateway.url, adminKey) }
}

export async function runGateway(flags: ServeFlags): Promise<void> {
  const config = withListenFlag(loadConfig(gatewayConfig, flags.config), flags)
  startLogging()
  const gateway = await openGateway(config)
  log.info('listening on {url}', { url: gateway.url })
  await runUntilStopped(gateway.stop)
}
