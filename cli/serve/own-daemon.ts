import { hostname } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Daemon, startDaemon } from '../../daemon/daemon.ts'
import { Identity } from '../../daemon/identity.ts'
import type { NodeGateway } from '../../gateway/runtime/node/server.ts'
import type { DaemonConfig } from '../../shared/config/schema.ts'

/** Starts a daemon for a gateway in this same process, enrolling it if need be. Resolves when it is online. */
export async function startOwnDaemon({ url, hosts }: NodeGateway, config: DaemonConfig): Promise<Daemon> {
  // Its own file, so that an enrolment at a remote gateway is left alone.
  const identity = await Identity.load(config.dataDir, 'local-host.json')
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
