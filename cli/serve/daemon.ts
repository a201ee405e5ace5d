import { startDaemon } from '../../daemon/daemon.ts'
import { Identity } from '../../daemon/identity.ts'
import { daemonConfig } from '../../shared/config/schema.ts'
import { Fault } from '../../shared/faults.ts'
import { startLogging } from '../../shared/log.ts'
import { readConfigFile } from '../config-file.ts'
import type { DaemonFlags } from './flags.ts'
import { runUntilStopped } from './lifetime.ts'
import { watchConfig } from './watch-config.ts'

export async function runDaemon(flags: DaemonFlags): Promise<void> {
  const first = readConfigFile(daemonConfig, flags.config)
  const config = structuredClone(first.config)
  if (flags.gateway && !/^(http|ws)s?:/.test(URL.parse(flags.gateway)?.protocol ?? ''))
    throw new Fault('setup', '--gateway: write an address that starts with https://')
  startLogging()
  const identity = await Identity.load(config.dataDir)
  config.daemon.gateway = flags.gateway ?? config.daemon.gateway ?? identity.gateway
  config.daemon.token = flags.token ?? config.daemon.token
  const daemon = await startDaemon(config, identity)
  watchConfig({
    schema: daemonConfig,
    first,
    fixed: ({ dataDir, daemon: { gateway, allowPlaintext } }) => ({
      dataDir,
      'daemon.gateway': gateway,
      'daemon.allowPlaintext': allowPlaintext,
    }),
    take: (state, loaded) => daemon.takeFile(state, loaded?.config.daemon),
  })
  await runUntilStopped(daemon.stop, daemon.done)
}
