import { type Context, Hono, type Next } from 'hono'
import type { GatewayConfig } from '../shared/config/schema.ts'
import { Fault } from '../shared/faults.ts'
import { ENROL_PATH, VERSION_HEADER } from '../shared/tunnel/protocol.ts'
import { Access } from './access/index.ts'
import { Inference } from './answer.ts'
import { adminRoutes } from './api/admin/index.ts'
import { dialectRoutes } from './api/dialects/index.ts'
import { openAiError } from './api/dialects/openai/errors.ts'
import { enrol } from './api/enrolment.ts'
import { faultResponse } from './api/http/errors.ts'
import { readJson } from './api/http/json.ts'
import { IMMUTABLE, PAGE_HEADERS } from './api/http/page-headers.ts'
import { assistantRoutes } from './api/tool-routes.ts'
import { accessRoutes } from './api/web/account-routes.ts'
import { conversationRoutes } from './api/web/conversation-routes.ts'
import { Assistants } from './policies/assistant/index.ts'
import type { AppEnv, Services } from './services.ts'
import { Records } from './state/records/index.ts'
import { openDatabase, type SqlStorage } from './state/store/database.ts'
import { Hosts } from './upstreams/home/hosts.ts'

export interface GatewayDeps {
  config: GatewayConfig
  adminKey: string
  storage: SqlStorage
  /** A file of the web app, if there is one at that path. */
  asset(c: Context, path: string): Promise<Response | undefined>
}

export interface Gateway {
  app: Hono<AppEnv>
  hosts: Hosts
  /** Lets answers end, for at most `limitMs`, and then writes what is only in memory. */
  drain(limitMs: number): Promise<void>
}

const ROUTES = [dialectRoutes, assistantRoutes, accessRoutes, conversationRoutes, adminRoutes]
const API_PATH = /^\/(v1|api|admin\/api|app\/api|k|tunnel|metrics)(\/|$)/

/** The whole gateway, for either runtime. A runtime adds storage, files and the daemons' WebSockets. */
export async function createGateway({ config, adminKey, storage, asset }: GatewayDeps): Promise<Gateway> {
  const db = await openDatabase(storage)
  const hosts = new Hosts(db)
  const access = new Access(db, config, adminKey)
  const records = new Records(db, config.keepRecords)
  const assistants = new Assistants(config, db, hosts, access)
  const cloud = config.cloud && new (await import('./upstreams/cloud/exit.ts')).Cloud(config.cloud)
  const parts = { config, db, hosts, access, records, assistants }
  const services: Services = { ...parts, inference: new Inference(parts, cloud) }

  const app = new Hono<AppEnv>()
  app.get('/healthz', (c) => c.json({ status: 'ok' }))
  app.post(ENROL_PATH, async (c) => c.json(await enrol(hosts, c.req.header(VERSION_HEADER), await readJson(c))))
  app.use('/app/api/*', uncached).use('/admin/api/*', uncached)
  for (const routes of ROUTES) app.route('/', routes(services))
  app.onError((error) => openAiFault(error))
  app.notFound(async (c) => {
    const { path, method } = c.req
    const isFile = /\.\w+$/.test(path)
    const isPage = (method === 'GET' || method === 'HEAD') && !API_PATH.test(path)
    const file = isPage && (await asset(c, isFile ? path : '/'))
    if (!file) return openAiFault(new Fault('not_found'))
    const caching = path.startsWith('/assets/') && isFile ? IMMUTABLE : 'no-cache'
    const headers = { ...Object.fromEntries(file.headers), ...PAGE_HEADERS, 'cache-control': caching }
    return new Response(file.body, { status: file.status, headers })
  })

  async function drain(limitMs: number) {
    await services.inference.underway.drain(limitMs)
    await assistants.servers.close()
    for (const part of [access, records, hosts]) part.flush()
  }

  return { app, hosts, drain }
}

async function uncached(c: Context, next: Next) {
  await next()
  if (!c.res.headers.has('cache-control')) c.res.headers.set('cache-control', 'no-store')
}

export const openAiFault = (error: unknown) => faultResponse(error, { error: openAiError })
