import { once } from 'node:events'
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { getRequestListener } from '@hono/node-server'
import { serveStatic } from '@hono/node-server/serve-static'
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response'
import type { ConfigValues } from '../../../shared/config/entries.ts'
import type { GatewayConfig } from '../../../shared/config/schema.ts'
import { Fault } from '../../../shared/faults.ts'
import { TUNNEL_PATH } from '../../../shared/tunnel/protocol.ts'
import { createGateway, type Gateway } from '../../app.ts'
import type { Hosts } from '../../upstreams/home/hosts.ts'
import { NodeConnection } from './connection.ts'
import { lockDataDir } from './lock.ts'
import { openSqlite } from './sqlite.ts'
import { acceptDaemons } from './tunnel.ts'
import { uploadWhenConnected } from './upload.ts'

/** Less than the 30 s after which most service managers kill. */
const DRAIN_MS = 25_000
const BOUNDS = { bytesInFlight: 256 * 1024 * 1024, storedBytesAPerson: 5e9 }

export interface NodeGateway {
  /** An address that reaches it from this machine. */
  url: string
  hosts: Hosts
  settings: Gateway['settings']
  stop(): Promise<void>
}

export async function startGateway(
  config: Pick<GatewayConfig, 'dataDir' | 'listen'>,
  file: ConfigValues,
  adminKey: string,
  webFolder: string,
): Promise<NodeGateway> {
  const unlock = lockDataDir(config.dataDir)
  const storage = openSqlite(join(config.dataDir, 'hearthgate.db'))
  let waking: NodeJS.Timeout | undefined
  const gateway = await createGateway({
    file,
    wakeIn(ms) {
      clearTimeout(waking)
      waking = setTimeout(() => gateway.wake(), ms).unref()
    },
    adminKey,
    storage,
    upload: uploadWhenConnected,
    bounds: BOUNDS,
    asset: async (c, path) =>
      (await serveStatic({ root: webFolder, rewriteRequestPath: () => path, precompressed: true })(
        c,
        async () => {},
      )) ?? undefined,
  })

  const server = createServer(
    {
      // Longer than proxies and SDKs keep an idle connection, so that they never reuse one as it closes.
      keepAliveTimeout: 125_000,
      // Java clients offer an upgrade to HTTP/2 with ordinary requests.
      ...{ shouldUpgradeCallback: ({ url }: IncomingMessage) => url === TUNNEL_PATH },
    },
    getRequestListener(async (request, { incoming, outgoing }) => {
      const connection = new NodeConnection(incoming as IncomingMessage, outgoing as ServerResponse)
      const response = await gateway.fetch(request, connection)
      return connection.startStream(response) ? RESPONSE_ALREADY_SENT : response
    }),
  )
  acceptDaemons(server, gateway.hosts)
  const url = await listen(server, config.listen)

  async function stop() {
    await gateway.drain(DRAIN_MS)
    for (const host of gateway.hosts.all) host.disconnect()
    gateway.hosts.flush()
    // Closing waits for the last replies to be written out.
    const closed = once(server.close(), 'close', { signal: AbortSignal.timeout(1000) })
    await closed.catch(() => server.closeAllConnections())
    clearTimeout(waking)
    storage.close()
    unlock()
  }

  return { url, hosts: gateway.hosts, settings: gateway.settings, stop }
}

async function listen(server: Server, { hostname, port }: GatewayConfig['listen']): Promise<string> {
  try {
    await once(server.listen({ host: hostname, port, backlog: 2048 }), 'listening')
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException
    const causes: Record<string, string> = {
      EADDRINUSE: 'the port is taken',
      EACCES: 'this user may not use that port',
      EADDRNOTAVAIL: 'this machine has no such address',
    }
    throw new Fault(
      'setup',
      `can't listen on ${hostname}:${port}: ${causes[code] ?? message}. Change "listen" in the config.`,
    )
  }
  const host = hostname === '0.0.0.0' || hostname === '::' ? '127.0.0.1' : hostname
  return `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`
}
