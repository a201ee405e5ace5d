import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { exportJWK, generateKeyPair, type JWK, SignJWT } from 'jose'
import { Fault } from '../shared/faults.ts'
import { hashSecret } from '../shared/secrets.ts'
import { JWT_AUDIENCE } from '../shared/tunnel/protocol.ts'

const REMOTE_FILE = 'host.json'

interface Stored {
  key: JWK
  hostId?: string
  gateway?: string
  /** Tells the token that was used from a new one. */
  tokenHash?: string
}

/** The daemon's own key pair, and the host that it was enrolled as. The private key never leaves this machine. */
export class Identity {
  readonly #file: string
  #stored: Stored

  private constructor(file: string, stored: Stored) {
    this.#file = file
    this.#stored = stored
  }

  static async load(dataDir: string, fileName = REMOTE_FILE): Promise<Identity> {
    const file = join(dataDir, fileName)
    if (existsSync(file)) {
      try {
        return new Identity(file, JSON.parse(readFileSync(file, 'utf8')))
      } catch {
        throw new Fault('setup', `${file} can't be read. Delete it and enrol this machine with a new token.`)
      }
    }
    mkdirSync(dataDir, { recursive: true, mode: 0o700 })
    const { privateKey } = await generateKeyPair('EdDSA', { extractable: true })
    const identity = new Identity(file, { key: await exportJWK(privateKey) })
    // Saved before enrolling, or a crash in between would spend the token on a lost key.
    identity.#save()
    return identity
  }

  /** Where this machine has enrolled, if it has. */
  static async gatewayOf(dataDir: string): Promise<string | undefined> {
    return existsSync(join(dataDir, REMOTE_FILE)) ? (await Identity.load(dataDir)).gateway : undefined
  }

  get hostId(): string | undefined {
    return this.#stored.hostId
  }

  /** Where it enrolled. */
  get gateway(): string | undefined {
    return this.#stored.gateway
  }

  get publicKey(): JWK {
    const { kty, crv, x } = this.#stored.key
    return { kty, crv, x }
  }

  async hasUsed(token: string): Promise<boolean> {
    return this.#stored.tokenHash === (await hashSecret(token))
  }

  async enrolled(gateway: string, hostId: string, token: string): Promise<void> {
    this.#stored = { ...this.#stored, gateway, hostId, tokenHash: await hashSecret(token) }
    this.#save()
  }

  signJwt(): Promise<string> {
    return new SignJWT({ sub: this.hostId, aud: JWT_AUDIENCE, jti: crypto.randomUUID() })
      .setProtectedHeader({ alg: 'EdDSA' })
      .setIssuedAt()
      .setExpirationTime('1 minute')
      .sign(this.#stored.key)
  }

  #save(): void {
    writeFileSync(`${this.#file}.new`, JSON.stringify(this.#stored), { mode: 0o600, flush: true })
    renameSync(`${this.#file}.new`, this.#file)
  }
}
