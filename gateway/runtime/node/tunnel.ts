import { type IncomingMessage, type Server, STATUS_CODES } from 'node:http'
import type { Duplex } from 'node:stream'
import { type WebSocket, WebSocketServer } from 'ws'
import { Fault } from '../../../shared/faults.ts'
import { MAX_PACKET_BYTES, PONG, TUNNEL_PATH, VERSION_HEADER } from '../../../shared/tunnel/protocol.ts'
import { openAiFault } from '../../api/dialects/openai/errors.ts'
import { admitDaemon } from '../../api/enrolment.ts'
import type { Host } from '../../upstreams/home/host.ts'
import type { Hosts } from '../../upstreams/home/hosts.ts'

/** Short enough to read as a steady flow, and long enough that a wake-up serves several tokens. */
const BATCH_MS = 60

export function acceptDaemons(server: Server, hosts: Hosts): void {
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_PACKET_BYTES, clientTracking: false })
  server.on('upgrade', async (request: IncomingMessage, socket: Duplex, head: Buffer) => {
    socket.on('error', () => socket.destroy())
    try {
      const { headers } = request
      const host = await admitDaemon(hosts, headers[VERSION_HEADER]?.toString(), headers.authorization)
      sockets.handleUpgrade(request, socket, head, (webSocket) => attach(host, webSocket))
    } catch (error) {
      await refuse(socket, request.url === TUNNEL_PATH ? error : new Fault('not_found'))
    }
  })
}

async function refuse(socket: Duplex, error: unknown): Promise<void> {
  const response = openAiFault(error)
  const head = `HTTP/1.1 ${response.status} ${STATUS_CODES[response.status]}\r\nconnection: close\r\ncontent-type: application/json`
  socket.end(`${head}\r\n\r\n${await response.text()}`, () => socket.destroy())
}

function attach(host: Host, socket: WebSocket): void {
  let heartbeatAt = Date.now()
  const link = host.connect({
    send: (packet) => socket.send(packet),
    close: (reason) => socket.close(1000, reason),
    defer: setImmediate,
    heartbeatAt: () => heartbeatAt,
  })
  link.control({ type: 'welcome', batchMs: BATCH_MS })
  socket.on('message', (data: Buffer, isBinary) => {
    if (isBinary) return link.receive(data)
    heartbeatAt = Date.now()
    socket.send(PONG)
  })
  socket.on('close', () => link.close()).on('error', () => link.close())
}
