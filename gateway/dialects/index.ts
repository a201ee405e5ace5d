import { type Context, Hono } from 'hono'
import { faultResponse } from '../http/errors.ts'
import type { AppEnv, Services } from '../services.ts'
import { openAi } from './openai/api.ts'

const APIS = [openAi]
/** For apps that can't set a header. Only the routes of this file exist under it. */
const KEY_PREFIX = '/k/:key'

export function dialectRoutes({ access, inference }: Services): Hono<AppEnv> {
  const app = new Hono<AppEnv>()
  for (const api of APIS) {
    for (const [method, path, handler] of api.routes) {
      app.on(method, [path, KEY_PREFIX + path], async (c: Context<AppEnv>) => {
        try {
          c.set('caller', await access.authenticate(c, c.req.param('key')))
          return await handler(c, inference)
        } catch (error) {
          return faultResponse(error, api)
        }
      })
    }
  }
  return app
}
