import { hostname } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Daemon, startDaemon } from '../../daemon/daemon.ts'
import { Identity } from '../../daemon/identity.ts'
import type { NodeGateway } from '../../gateway/runtime/node/server.ts'
import type { DaemonConfig } from '../../shared/config/schema.ts'
import { toFault } from '../../shared/faults.ts'
import { printable } from '../terminal.ts'

/**
 * Starts a daemon for a gateway in this same process, and resolves when it is online.
 * A restore or a removal can take its host away. It then enrols anew, and calls `onEnrolledAgain`.
 */
export async function startOwnDaemon(
  gateway: NodeGateway,
  first: DaemonConfig,
  onEnrolledAgain?: () => Promise<void>,
): Promise<Pick<Daemon, 'takeFile' | 'stop'>> {
  let config = first
  // Its own file, so that an enrolment at a remote gateway is left alone.
  const identity = await Identity.load(config.dataDir, 'local-host.json')
  let daemon = await startEnrolled(gateway, config, identity)
  let stopping = false

  async function keepEnrolled(): Promise<void> {
    for (;;) {
      await daemon.done.catch((error) => {
        if (gateway.hosts.get(identity.hostId ?? '')) throw error
      })
      if (stopping) return
      await daemon.stop()
      daemon = await startEnrolled(gateway, config, identity)
      await onEnrolledAgain?.()
    }
  }

  // The gateway goes on serving its other hosts, its pages and the cloud.
  keepEnrolled().catch((error) => {
    if (!stopping) console.error(`hearthgate: this machine's daemon has stopped: ${printable(toFault(error).message)}`)
  })
  return {
    takeFile(state, next) {
      if (next) config = { ...config, daemon: next }
      return daemon.takeFile(state, next)
    },
    stop() {
      stopping = true
      return daemon.stop()
    },
  }
}

async function startEnrolled({ url, hosts }: NodeGateway, config: DaemonConfig, identity: Identity): Promise<Daemon> {
  const own = () => hosts.get(identity.hostId ?? '')
  let name = hostname()
  for (let n = 2; hosts.all.some(({ row }) => row.name === name); n++) name = `${hostname()}-${n}`
  const token = own() ? undefined : (await hosts.create(name)).token
  // The gateway may listen on this machine's LAN address, but the tunnel still never leaves the machine.
  const settings = { ...config.daemon, gateway: url, token, allowPlaintext: true }
  const daemon = await startDaemon({ ...config, daemon: settings }, identity)
  while (!own()?.online) await Promise.race([sleep(10), daemon.done])
  return daemon
}
