import { decodeJwt, errors, jwtVerify } from 'jose'
import { LRUCache } from 'lru-cache'
import * as z from 'zod'
import { Fault } from '../../shared/faults.ts'
import { hashSecret } from '../../shared/secrets.ts'
import { JWT_AUDIENCE, PROTOCOL_VERSION } from '../../shared/tunnel/protocol.ts'
import type { Host } from '../upstreams/home/host.ts'
import type { Hosts } from '../upstreams/home/hosts.ts'
import { check } from './http/json.ts'

const enrolment = z.object({
  token: z.string(),
  publicKey: z.object({ kty: z.literal('OKP'), crv: z.literal('Ed25519'), x: z.base64url().length(43) }),
})

/** Allows for a home machine whose clock is a little off. */
const CLOCK_TOLERANCE = '2 minutes'
const usedJwts = new LRUCache<string, true>({ max: 1000 })

function checkVersion(version: string | undefined): void {
  if (version === PROTOCOL_VERSION) return
  const older = Number(version) > Number(PROTOCOL_VERSION) ? 'gateway' : 'daemon'
  throw new Fault(
    'conflict',
    `The gateway speaks tunnel protocol ${PROTOCOL_VERSION} and the daemon does not. Update the ${older}.`,
  )
}

/** The same key may enrol again, since a daemon can die before it hears the answer. */
export async function enrol(hosts: Hosts, version: string | undefined, body: unknown): Promise<{ hostId: string }> {
  checkVersion(version)
  const { token, publicKey } = check(enrolment, body)
  const tokenHash = await hashSecret(token)
  const host = hosts.all.find(({ row }) => row.tokenHash === tokenHash)
  const fix = 'Get a new one with "hearthgate hosts add NAME".'
  if (!host) throw new Fault('unauthorized', `The gateway does not know this join token. ${fix}`)
  if (!host.row.publicKey) hosts.update(host, { publicKey })
  else if (host.row.publicKey.x !== publicKey.x)
    throw new Fault('unauthorized', `This join token has already enrolled another daemon. ${fix}`)
  return { hostId: host.row.id }
}

/** Returns the host that may open a tunnel. */
export async function admitDaemon(hosts: Hosts, version: string | undefined, authorization = ''): Promise<Host> {
  checkVersion(version)
  const host = await signerOf(hosts, authorization)
  if (await host.hasLiveDaemon())
    throw new Fault(
      'conflict',
      `Another daemon is already connected as ${host.row.name}. Stop one of them. A second machine needs its own dataDir and a token from "hearthgate hosts add NAME".`,
    )
  // It may have been removed in the meantime.
  if (hosts.get(host.row.id) !== host) throw new Fault('host_offline', 'The hosts have just changed.')
  return host
}

/** Each JWT opens one tunnel. */
async function signerOf(hosts: Hosts, authorization: string): Promise<Host> {
  const jwt = authorization.replace(/^Bearer /, '')
  try {
    const host = hosts.get(decodeJwt(jwt).sub ?? '')
    if (host?.row.publicKey) {
      const { payload } = await jwtVerify(
        jwt,
        { ...host.row.publicKey },
        {
          algorithms: ['EdDSA'],
          audience: JWT_AUDIENCE,
          maxTokenAge: '1 minute',
          clockTolerance: CLOCK_TOLERANCE,
        },
      )
      if (payload.jti && !usedJwts.has(payload.jti)) {
        usedJwts.set(payload.jti, true)
        return host
      }
    }
  } catch (error) {
    if (
      error instanceof errors.JWTExpired ||
      (error instanceof errors.JWTClaimValidationFailed && error.claim === 'iat')
    )
      throw new Fault('expired', "This machine's clock is minutes away from the gateway's. Set it right.")
  }
  throw new Fault(
    'unauthorized',
    'The gateway does not know this machine. Enrol it with a token from "hearthgate hosts add NAME".',
  )
}
