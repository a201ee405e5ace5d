import type { Context } from 'hono'
import { Fault } from '../../../shared/faults.ts'
import { openAiFault } from '../dialects/openai/errors.ts'
import { IMMUTABLE, PAGE_HEADERS } from '../http/page-headers.ts'

/** A file of the web app, if there is one at that path. */
export type FindAsset = (c: Context, path: string) => Promise<Response | undefined>

const API_PATH = /^\/(v1|api|admin\/api|app\/api|k|tunnel|metrics)(\/|$)/

/** Answers all that no route took. A path that names no file gets the web app, which has routes of its own. */
export const servePages = (asset: FindAsset) => async (c: Context) => {
  const { path, method } = c.req
  const isFile = /\.\w+$/.test(path)
  const isPage = (method === 'GET' || method === 'HEAD') && !API_PATH.test(path)
  const file = isPage && (await asset(c, isFile ? path : '/'))
  if (!file) return openAiFault(new Fault('not_found'))
  const caching = path.startsWith('/assets/') && isFile ? IMMUTABLE : 'no-cache'
  const headers = { ...Object.fromEntries(file.headers), ...PAGE_HEADERS, 'cache-control': caching }
  return new Response(file.body, { status: file.status, headers })
}
