import { EncryptJWT, jwtDecrypt } from 'jose'

/**
 * Encrypts secrets under the admin key, which neither the database nor a backup holds.
 * Each is bound to the address that it is for, and opens for no other.
 */
export class SecretBox {
  readonly #key: Promise<Uint8Array>

  constructor(adminKey: string) {
    const text = new TextEncoder().encode(`hearthgate-settings ${adminKey}`)
    this.#key = crypto.subtle.digest('SHA-256', text).then((bytes) => new Uint8Array(bytes))
  }

  async seal(secret: string, address: string): Promise<string> {
    return new EncryptJWT({ secret, aud: address })
      .setProtectedHeader({ alg: 'dir', enc: 'A256GCM' })
      .encrypt(await this.#key)
  }

  /** Undefined under another admin key, or for another address. */
  async open(sealed: string, address: string): Promise<string | undefined> {
    const opened = await jwtDecrypt<{ secret: string }>(sealed, await this.#key, { audience: address }).catch(() => {})
    return opened?.payload.secret
  }
}
