// Any page may call with a key. Credentials are never allowed, so no other site can use a sign-in cookie.
import { cors } from 'hono/cors'

const PREFLIGHT_SECONDS = 7200

export const preflight = cors({ allowMethods: ['GET', 'HEAD', 'POST'], maxAge: PREFLIGHT_SECONDS })

/** Not a middleware, so that callers other than browsers pay nothing for it. */
export function allowOrigin(origin: string | null | undefined, response: Response): Response {
  if (origin) {
    response.headers.set('access-control-allow-origin', '*')
    response.headers.set('access-control-expose-headers', '*')
  }
  return response
}
