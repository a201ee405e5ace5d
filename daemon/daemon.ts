import { setTimeout as sleep } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import type { FileState } from '../shared/api/settings.ts'
import { engineKeys } from '../shared/config/engines.ts'
import type { DaemonConfig } from '../shared/config/schema.ts'
import { Fault } from '../shared/faults.ts'
import { log } from '../shared/log.ts'
import { connect, enrol, gatewayAddress } from './dial.ts'
import { startEngines } from './engines/index.ts'
import { GpuGate } from './gpu-gate.ts'
import type { Identity } from './identity.ts'
import { Operations } from './operations.ts'
import { startToolServers } from './tools/index.ts'
import { Tunnel } from './tunnel.ts'

const FIRST_REDIAL_MS = 200
const LONGEST_REDIAL_MS = 8000
/** A tunnel that lasted this long was sound, so the next redial is quick again. */
const SOUND_MS = 5000
const DRAIN_MS = 25_000

export interface Daemon {
  /** Rejects if the gateway turns this machine away for good. */
  done: Promise<void>
  /** Without `config`, the file has a mistake, and what it said before stays. */
  takeFile(state: FileState, config?: DaemonConfig['daemon']): Promise<void>
  stop(): Promise<void>
}

const engineKeysOf = (config: DaemonConfig['daemon']) =>
  Object.keys(engineKeys).map((key) => config[key as keyof typeof engineKeys])

export async function startDaemon({ daemon: config, dataDir }: DaemonConfig, identity: Identity): Promise<Daemon> {
  const gateway = gatewayAddress(config.gateway, config.allowPlaintext)
  const { token } = config
  if (!token && !identity.hostId)
    throw new Fault('setup', 'daemon.token is not set: get a join token with "hearthgate hosts add NAME".')

  let tunnel: Tunnel | undefined
  let stopping = false
  let file: FileState | undefined
  // While draining it offers nothing, so that new work goes elsewhere.
  const offered = <T extends { online: boolean }>(all: T[]) =>
    all.map((each) => ({ ...each, online: each.online && !stopping }))
  const offer = () =>
    tunnel?.offer({
      engines: offered(engines.list()),
      toolServers: offered(tools.list()),
      streamedSettings: true,
      readsDocuments: true,
      file,
    })
  const engines = await startEngines({ config, dataDir, onChange: offer })
  const gate = new GpuGate((id) => engines.list().find((engine) => engine.id === id)?.slots ?? 1)
  const tools = startToolServers(config, { engines, gate, dataDir, onChange: offer })
  const operations = new Operations(engines, tools, gate)

  async function dial(): Promise<void> {
    if (token && !(await identity.hasUsed(token))) await enrol(gateway, token, identity)
    await connect(gateway, identity, (socket) => {
      log.info('connected to {gateway}', { gateway })
      tunnel = new Tunnel(socket, operations)
      offer()
    })
  }

  async function stayConnected(): Promise<void> {
    let lastTrouble = ''
    for (let wait = FIRST_REDIAL_MS; !stopping; wait = Math.min(wait * 2, LONGEST_REDIAL_MS)) {
      const dialledAt = performance.now()
      const error = await dial().then(
        () => new Error('the tunnel closed'),
        (cause: NodeJS.ErrnoException) => cause,
      )
      if (error instanceof Fault && error.code === 'setup') throw error
      if (tunnel && performance.now() - dialledAt > SOUND_MS) wait = FIRST_REDIAL_MS
      // When each address of a name fails, the error has a code and no message.
      const trouble = error.message || (error as NodeJS.ErrnoException).code || error.name
      if (!stopping && (tunnel || trouble !== lastTrouble))
        log.warn('dialling {gateway} again: {trouble}', { gateway, trouble })
      lastTrouble = trouble
      tunnel = undefined
      await sleep(wait * (0.5 + Math.random() / 2))
    }
  }

  let applied = config
  let lastChange = Promise.resolve()
  function takeFile(state: FileState, next?: DaemonConfig['daemon']): Promise<void> {
    const change = lastChange.then(async () => {
      const before = [file, applied]
      file = state.trouble || state.needsRestart?.length ? state : undefined
      if (next && !stopping) {
        if (!isDeepStrictEqual(engineKeysOf(next), engineKeysOf(applied))) await engines.apply(next)
        applied = next
        await tools.apply(next)
      }
      if (!isDeepStrictEqual(before, [file, applied])) offer()
    })
    lastChange = change.catch(() => {})
    return change
  }

  async function stop(): Promise<void> {
    stopping = true
    offer()
    const deadline = performance.now() + DRAIN_MS
    do await sleep(50)
    while (operations.underway && performance.now() < deadline)
    tunnel?.close()
    operations.documents.close()
    await Promise.all([engines.close(), tools.close()])
  }

  return { done: stayConnected(), takeFile, stop }
}
