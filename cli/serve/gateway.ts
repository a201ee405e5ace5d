import { mkdirSync } from 'node:fs'
import { startGateway } from '../../gateway/runtime/node/server.ts'
import type { ConfigValues } from '../../shared/config/entries.ts'
import { type GatewayConfig, gatewayConfig } from '../../shared/config/schema.ts'
import { log, startLogging } from '../../shared/log.ts'
import { GatewayClient } from '../admin/client.ts'
import { readConfigFile } from '../config-file.ts'
import { adminKeyOf, readNote, writeNote } from '../data-dir.ts'
import { readFlags } from '../flags.ts'
import { packagePath } from '../package-root.ts'
import type { ServeFlags } from './flags.ts'
import { runUntilStopped } from './lifetime.ts'
import { watchConfig } from './watch-config.ts'

/** Starts the gateway, and leaves its address and admin key where the other commands look for them. */
export async function openGateway(config: Pick<GatewayConfig, 'dataDir' | 'listen'>, file: ConfigValues) {
  const adminKey = adminKeyOf(config.dataDir)
  mkdirSync(config.dataDir, { recursive: true, mode: 0o700 })
  const gateway = await startGateway(config, file, adminKey, packagePath('dist/web'))
  // On a full disk it must still start, with the address that it left last time.
  if (readNote(config.dataDir, 'gateway.url') !== gateway.url) writeNote(config.dataDir, 'gateway.url', gateway.url)
  return { ...gateway, admin: new GatewayClient(gateway.url, adminKey) }
}

/** Starts the gateway of a config file, and keeps it in step with that file. */
export async function openConfiguredGateway(flags: ServeFlags, isWhole = false) {
  const first = readConfigFile(gatewayConfig, flags.config)
  const ofFlags = flags.listen ? readFlags(gatewayConfig.pick({ listen: true }), { listen: flags.listen }) : {}
  const gateway = await openGateway({ ...first.config, ...ofFlags }, first.values)
  const unwatch = watchConfig({
    schema: gatewayConfig,
    isWhole,
    first,
    fixed: ({ dataDir, listen }) => ({ dataDir, listen, ...ofFlags }),
    take: (state, loaded) => gateway.settings.takeFile(state, loaded?.values),
  })
  function stop() {
    unwatch()
    return gateway.stop()
  }
  return { ...gateway, stop }
}

export async function runGateway(flags: ServeFlags): Promise<void> {
  startLogging()
  const gateway = await openConfiguredGateway(flags)
  log.info('listening on {url}', { url: gateway.url })
  await runUntilStopped(gateway.stop)
}
