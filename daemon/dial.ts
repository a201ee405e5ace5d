// One attempt to reach the gateway. A `setup` fault means that trying again can't help.
import type { IncomingMessage } from 'node:http'
import { json } from 'node:stream/consumers'
import { WebSocket } from 'ws'
import * as z from 'zod'
import { Fault } from '../shared/faults.ts'
import * as protocol from '../shared/tunnel/protocol.ts'
import { transportFor } from './http.ts'
import type { Identity } from './identity.ts'

const HANDSHAKE_MS = 10_000
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/
const VERSION = { [protocol.VERSION_HEADER]: protocol.PROTOCOL_VERSION }
const refusal = z.object({ error: z.object({ message: z.string() }) })
const enrolment = z.object({ hostId: z.string() })

/** The gateway's address as http or https, without a closing slash. */
export function gatewayAddress(written: string | undefined, allowPlaintext: boolean): string {
  if (!written) throw new Fault('setup', "daemon.gateway is not set: put the gateway's address in the config.")
  const url = new URL(written.replace(/^ws/i, 'http'))
  if (url.protocol === 'http:' && !LOOPBACK.test(url.hostname) && !allowPlaintext)
    throw new Fault(
      'setup',
      `daemon.gateway: ${url.origin} is not encrypted. Use https://, or set daemon.allowPlaintext: true.`,
    )
  return url.origin + url.pathname.replace(/(\/v1)?\/*$/, '')
}

async function faultOf(response: IncomingMessage): Promise<Fault> {
  const { statusCode: status } = response
  const message = refusal.safeParse(await json(response).catch(() => undefined)).data?.error.message
  // Without our own error body it came from a proxy or a captive portal, which may pass.
  const final = message && (status === 401 || status === 409)
  return new Fault(final ? 'setup' : 'host_offline', message ?? `it answered with HTTP ${status}`)
}

export async function enrol(gateway: string, token: string, identity: Identity): Promise<void> {
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const options = { method: 'POST', headers: VERSION, signal: AbortSignal.timeout(HANDSHAKE_MS) }
    const { request } = transportFor(new URL(gateway))
    request(gateway + protocol.ENROL_PATH, options, resolve)
      .on('error', reject)
      .end(JSON.stringify({ token, publicKey: identity.publicKey }))
  })
  if (response.statusCode !== 200) throw await faultOf(response)
  const { data } = enrolment.safeParse(await json(response).catch(() => undefined))
  if (!data) throw new Fault('host_offline', 'it is not a hearthgate gateway')
  await identity.enrolled(gateway, data.hostId, token)
}

/** `attach` runs as the socket opens, before its first message. Resolves when the socket has closed. */
export async function connect(gateway: string, identity: Identity, attach: (socket: WebSocket) => void): Promise<void> {
  const socket = new WebSocket(gateway + protocol.TUNNEL_PATH, {
    headers: { ...VERSION, authorization: `Bearer ${await identity.signJwt()}` },
    handshakeTimeout: HANDSHAKE_MS,
    maxPayload: protocol.MAX_PACKET_BYTES,
    perMessageDeflate: false,
  })
  await new Promise((resolve, reject) => {
    socket.on('unexpected-response', async (_, response) => {
      reject(await faultOf(response))
      socket.terminate()
    })
    socket
      .on('open', () => attach(socket))
      .on('error', reject)
      .on('close', resolve)
  })
}
