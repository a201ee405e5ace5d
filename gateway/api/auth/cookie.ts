import type { Context } from 'hono'
import { deleteCookie, getCookie, setCookie } from 'hono/cookie'
import { jwtVerify, SignJWT } from 'jose'
import { APP_HEADER } from '../../../shared/api/conversations.ts'
import { Fault } from '../../../shared/faults.ts'

const NAME = 'hearthgate'
const AUDIENCE = 'hearthgate-device'
/** The longest that browsers allow. Each visit renews it. */
const LIFETIME_DAYS = 400

/** Another site can make a browser send the cookie, but not a header of our own with it. */
export function refuseCrossSite(c: Context): void {
  if (c.req.method !== 'GET' && c.req.method !== 'HEAD' && !c.req.header(APP_HEADER))
    throw new Fault('forbidden', 'This request did not come from the web app.')
}

/** The cookie of a signed-in browser. It is signed with the admin key, so a backup holds nothing to forge one with. */
export class DeviceCookie {
  readonly #secret: Uint8Array

  constructor(adminKey: string) {
    this.#secret = new TextEncoder().encode(`${AUDIENCE} ${adminKey}`)
  }

  /** The device's id. */
  async read(c: Context): Promise<string | undefined> {
    const jwt = getCookie(c, NAME)
    if (!jwt) return undefined
    refuseCrossSite(c)
    const verified = await jwtVerify(jwt, this.#secret, { algorithms: ['HS256'], audience: AUDIENCE }).catch(() => {})
    return verified?.payload.sub
  }

  async write(c: Context, deviceId: string, secure: boolean): Promise<void> {
    const jwt = await new SignJWT({ sub: deviceId, aud: AUDIENCE })
      .setProtectedHeader({ alg: 'HS256' })
      .setExpirationTime(`${LIFETIME_DAYS}d`)
      .sign(this.#secret)
    setCookie(c, NAME, jwt, { httpOnly: true, sameSite: 'Lax', secure, maxAge: LIFETIME_DAYS * 86_400 })
  }

  clear(c: Context): void {
    deleteCookie(c, NAME)
  }
}
