import { base64url } from 'jose'

export const newSecret = (prefix: string) => prefix + base64url.encode(crypto.getRandomValues(new Uint8Array(24)))

/** Secrets are 192 random bits, so a fast hash is enough. */
export async function hashSecret(secret: string): Promise<string> {
  return base64url.encode(new Uint8Array(await crypto.subtle.digest('SHA-256', new TextEncoder().encode(secret))))
}
