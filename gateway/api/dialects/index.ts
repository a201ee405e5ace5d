import { type Context, Hono, type Next } from 'hono'
import type { Authenticator } from '../auth/authenticator.ts'
import type { AppEnv } from '../http/env.ts'
import { faultResponse } from '../http/errors.ts'
import { noteRefusal } from '../refusals.ts'
import { anthropic, anthropicModels } from './anthropic/api.ts'
import { allowOrigin, preflight } from './cors.ts'
import type { Api, Handler } from './endpoint.ts'
import { ollama } from './ollama/api.ts'
import { openAi } from './openai/api.ts'
import type { Inference } from './serve.ts'

const APIS = [anthropicModels, openAi, anthropic, ollama]
/** For apps that can't set a header. Only the routes of this file exist under it. */
const KEY_PREFIX = '/k/:key'

export function dialectRoutes(auth: Authenticator, inference: Inference): Hono<AppEnv> {
  const endpoint = (api: Api, handler: Handler) => async (c: Context<AppEnv>, next: Next) => {
    if (api.onlyWithHeader && !c.req.header(api.onlyWithHeader)) return next()
    try {
      c.set('caller', await auth.authenticate(c, c.req.param('key')))
      return allowOrigin(c.req.header('origin'), await handler(c, inference))
    } catch (error) {
      noteRefusal(c, error)
      return allowOrigin(c.req.header('origin'), faultResponse(error, api))
    }
  }

  const app = new Hono<AppEnv>()
  app.on('OPTIONS', ['/v1/*', '/api/*', `${KEY_PREFIX}/*`], preflight)
  // Ollama's apps probe the base URL. The key is not looked at, so a probe counts against no limit.
  const running = (c: Context) =>
    allowOrigin(
      c.req.header('origin'),
      c.text('Ollama is running', 200, { vary: 'accept', 'cache-control': 'no-store' }),
    )
  app.on('GET', [KEY_PREFIX, `${KEY_PREFIX}/`], running)
  app.get('/', (c, next) => (c.req.header('accept')?.includes('text/html') ? next() : running(c)))
  for (const api of APIS)
    for (const [method, path, handler] of api.routes) app.on(method, [path, KEY_PREFIX + path], endpoint(api, handler))
  return app
}
