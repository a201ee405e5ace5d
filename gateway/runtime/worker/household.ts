import { DurableObject } from 'cloudflare:workers'
import { readConfig } from '../../../shared/config/parse.ts'
import { gatewayConfig } from '../../../shared/config/schema.ts'
import { startLogging } from '../../../shared/log.ts'
import { PING, PONG, TUNNEL_PATH, VERSION_HEADER } from '../../../shared/tunnel/protocol.ts'
import { faultFor } from '../../api/dialects/any-api.ts'
import { admitDaemon } from '../../api/enrolment.ts'
import { createGateway, type Gateway } from '../../app.ts'
import type { Host } from '../../upstreams/home/host.ts'
import type { Link } from '../../upstreams/home/link.ts'
import { WorkerConnection } from './connection.ts'
import { objectStorage } from './storage.ts'

export interface Env {
  HOUSEHOLD: DurableObjectNamespace<Household>
  ASSETS: Fetcher
  HEARTHGATE_ADMIN_KEY?: string
  HEARTHGATE_CONFIG?: string
}

/** What a socket remembers through hibernation. */
interface Attachment {
  hostId: string
  connectedAt: number
}

/** Incoming socket messages count against the free plan's requests. */
const BATCH_MS = 100
/** A body is held parsed and packed at once, and a Durable Object has 128 MB of memory and, for free, 1 GB of storage. */
const BOUNDS = { bytesInFlight: 40 * 1024 * 1024, storedBytesAPerson: 250e6 }

/** One Durable Object runs one household's gateway. */
export class Household extends DurableObject<Env> {
  readonly #links = new Map<WebSocket, Link>()
  readonly #gateway = this.#start()

  async #start(): Promise<Gateway> {
    const { ctx, env } = this
    startLogging()
    ctx.setWebSocketAutoResponse(new WebSocketRequestResponsePair(PING, PONG))
    const variables = Object.fromEntries(Object.entries(env).filter(([, value]) => typeof value === 'string'))
    const gateway = await createGateway({
      file: readConfig(gatewayConfig, env.HEARTHGATE_CONFIG ?? '', 'HEARTHGATE_CONFIG', variables).values,
      adminKey: env.HEARTHGATE_ADMIN_KEY ?? '',
      storage: objectStorage(ctx.storage),
      bounds: BOUNDS,
      wakeIn: (ms) => void this.#wakeIn(ms),
      async asset(c, path) {
        const response = await env.ASSETS.fetch(new URL(path, c.req.url))
        return response.ok ? response : undefined
      },
    })
    // A replaced socket can linger, so the newest is attached last.
    const sockets = ctx.getWebSockets().filter((socket) => socket.readyState === WebSocket.OPEN)
    for (const socket of sockets.sort((a, b) => attachmentOf(a).connectedAt - attachmentOf(b).connectedAt)) {
      const host = gateway.hosts.get(attachmentOf(socket).hostId)
      if (host) this.#attach(host, socket, true)
      else socket.close()
    }
    return gateway
  }

  override async fetch(request: Request): Promise<Response> {
    const connection = new WorkerConnection(request)
    const response = await this.#respond(request, connection).catch((error) => faultFor(request, error))
    const sent = connection.responded(response)
    if (response.status >= 400) await connection.discardRest()
    return sent
  }

  async #respond(request: Request, connection: WorkerConnection): Promise<Response> {
    const gateway = await this.#gateway
    const isDaemon = request.headers.has('upgrade') && new URL(request.url).pathname === TUNNEL_PATH
    return isDaemon ? this.#accept(gateway, request.headers) : gateway.fetch(request, connection)
  }

  /** Setting an alarm counts as a write, so one that is soon enough stays. */
  async #wakeIn(ms: number): Promise<void> {
    const [set, at] = [await this.ctx.storage.getAlarm(), Date.now() + ms]
    if (!set || set > at || set <= Date.now()) await this.ctx.storage.setAlarm(at)
  }

  override async alarm(): Promise<void> {
    await (await this.#gateway).wake()
  }

  override async webSocketMessage(socket: WebSocket, message: string | ArrayBuffer): Promise<void> {
    await this.#gateway
    if (typeof message !== 'string') this.#links.get(socket)?.receive(new Uint8Array(message))
  }

  override async webSocketClose(socket: WebSocket): Promise<void> {
    await this.#gateway
    this.#links.get(socket)?.close()
  }

  override webSocketError(socket: WebSocket): Promise<void> {
    return this.webSocketClose(socket)
  }

  async #accept({ hosts }: Gateway, headers: Headers): Promise<Response> {
    const host = await admitDaemon(hosts, headers.get(VERSION_HEADER) ?? undefined, headers.get('authorization') ?? '')
    const { 0: client, 1: socket } = new WebSocketPair()
    this.ctx.acceptWebSocket(socket)
    socket.serializeAttachment({ hostId: host.row.id, connectedAt: Date.now() } satisfies Attachment)
    this.#attach(host, socket, false).control({ type: 'welcome', batchMs: BATCH_MS })
    return new Response(null, { status: 101, webSocket: client })
  }

  #attach(host: Host, socket: WebSocket, resumed: boolean): Link {
    const { connectedAt } = attachmentOf(socket)
    const isOpen = () => socket.readyState === WebSocket.OPEN
    const link = host.connect(
      {
        send: (packet) => isOpen() && socket.send(packet),
        close: (reason) => {
          this.#links.delete(socket)
          if (socket.readyState !== WebSocket.CLOSED) socket.close(1000, reason)
        },
        defer: (flush) => queueMicrotask(flush),
        heartbeatAt: () => this.ctx.getWebSocketAutoResponseTimestamp(socket)?.getTime() ?? connectedAt,
      },
      resumed,
    )
    this.#links.set(socket, link)
    return link
  }
}

const attachmentOf = (socket: WebSocket): Attachment => socket.deserializeAttachment()
