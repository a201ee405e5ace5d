import { type Context, Hono, type Next } from 'hono'
import type { GatewayConfig } from '../shared/config/schema.ts'
import { ENROL_PATH, VERSION_HEADER } from '../shared/tunnel/protocol.ts'
import { answering } from './answer.ts'
import { backupRoutes } from './api/admin/backup.ts'
import { hostRoutes, hostView } from './api/admin/hosts.ts'
import { logRoutes } from './api/admin/logs.ts'
import { metricsRoutes } from './api/admin/metrics.ts'
import { peopleRoutes } from './api/admin/people.ts'
import { statusRoutes } from './api/admin/status.ts'
import { Authenticator } from './api/auth/authenticator.ts'
import { dialectRoutes } from './api/dialects/index.ts'
import { enrol } from './api/enrolment.ts'
import type { Connection } from './api/http/connection.ts'
import type { AppEnv } from './api/http/env.ts'
import { readJson } from './api/http/json.ts'
import { RequestMemory } from './api/http/request-memory.ts'
import { libraryRoutes } from './api/library-routes.ts'
import { meView } from './api/people-views.ts'
import { toolRoutes } from './api/tool-routes.ts'
import { accountRoutes } from './api/web/account-routes.ts'
import { AnswerWriter } from './api/web/answer-writer.ts'
import { conversationRoutes } from './api/web/conversation-routes.ts'
import { ConversationViews } from './api/web/conversation-views.ts'
import { documentRoutes } from './api/web/document-routes.ts'
import { appFault } from './api/web/faults.ts'
import { type FindAsset, servePages } from './api/web/pages.ts'
import { Titles } from './api/web/titles.ts'
import { Windows } from './api/web/windows.ts'
import { ModelNames } from './plan/names.ts'
import { Planner } from './plan/planner.ts'
import { Calibrator } from './policies/aids/calibrator.ts'
import { Assistants } from './policies/assistant/index.ts'
import { Attachments } from './policies/attachments.ts'
import { Meter } from './policies/meter/index.ts'
import { Queues } from './policies/queue/index.ts'
import { Approvals } from './state/approvals.ts'
import { Conversations } from './state/conversations.ts'
import { Departures } from './state/departures.ts'
import { type Caller, People } from './state/people.ts'
import { Records } from './state/records/index.ts'
import { openDatabase, type SqlStorage } from './state/store/database.ts'
import { StorageRoom } from './state/store/room.ts'
import { ToolRuns } from './state/tool-runs.ts'
import { UsageCounters } from './state/usage/counters.ts'
import { WorkShares } from './state/usage/shares.ts'
import { Provider, type Upload } from './upstreams/cloud/provider.ts'
import { Hosts } from './upstreams/home/hosts.ts'
import { ToolServers } from './upstreams/tool-servers.ts'

export interface GatewayDeps {
  config: GatewayConfig
  adminKey: string
  storage: SqlStorage
  /** What this runtime has room for. */
  bounds: { bytesInFlight: number; storedBytesAPerson: number }
  asset: FindAsset
  /** For a runtime that can tell when a request's body begins to leave. */
  upload?: Upload
}

export interface Gateway {
  fetch(request: Request, connection: Connection): Response | Promise<Response>
  hosts: Hosts
  /** Lets answers end, for at most `limitMs`, and then writes what is only in memory. */
  drain(limitMs: number): Promise<void>
}

/** The whole gateway, for either runtime. A runtime adds storage, files and the daemons' WebSockets. */
export async function createGateway({
  config,
  adminKey,
  storage,
  bounds,
  asset,
  upload,
}: GatewayDeps): Promise<Gateway> {
  const { publicUrl } = config
  const db = await openDatabase(storage)
  const people = new People(db)
  const counters = new UsageCounters(db)
  const work = new WorkShares()
  const records = new Records(db, config.keepRecords)
  const departures = new Departures(db, counters)
  const room = new StorageRoom(storage, config.storage.limitMb)
  const { perPersonMb } = config.storage
  const conversations = new Conversations(db, room, perPersonMb ? perPersonMb * 1e6 : bounds.storedBytesAPerson)
  const approvals = new Approvals(db, config.approvals.expire)
  const toolRuns = new ToolRuns(db, config.approvals)

  const hosts = new Hosts(db)
  const toolServers = new ToolServers(config.mcpServers, hosts)
  const providers = config.cloud ? [new Provider(config.cloud, upload)] : []

  const meter = new Meter(people, counters, records, departures)
  const tools = { servers: toolServers, approvals, runs: toolRuns }
  const assistants = new Assistants(tools, people, config)
  const attachments = new Attachments(hosts)
  const queues = new Queues()
  const names = new ModelNames(config, hosts)
  const planner = new Planner(names, toolServers, providers)
  const answer = answering(
    meter,
    attachments,
    assistants,
    queues,
    departures,
    work,
    new Calibrator(queues, config.calibrateAfter),
  )
  hosts.onInventory = () => {
    // With one slot only the last one stays, so the first in the config goes last.
    for (const plan of Object.keys(config.assistants)
      .flatMap((name) => planner.standing(name) ?? [])
      .reverse())
      void answer.standBy(plan)
  }

  const auth = new Authenticator(people, adminKey)
  const intake = { memory: new RequestMemory(bounds.bytesInFlight), work, people }
  const meOf = (caller: Caller) => meView(people, counters, planner, caller)
  const windows = new Windows(meOf)
  const views = new ConversationViews(conversations, windows)
  const titles = config.titles ? new Titles(conversations, views, answer.aside) : undefined
  const writer = new AnswerWriter({ conversations, views, approvals, planner, answer, memory: intake.memory, titles })
  const hostViews = () => hosts.all.map((host) => hostView(host, queues))
  const caches = {
    flush() {
      for (const part of [counters, records, hosts]) part.flush()
    },
    reload() {
      for (const part of [people, counters, hosts]) part.reload()
      windows.closeAll()
    },
  }

  const app = new Hono<AppEnv>()
    .get('/healthz', (c) => c.json({ status: 'ok' }))
    .post(ENROL_PATH, async (c) => c.json(await enrol(hosts, c.req.header(VERSION_HEADER), await readJson(c))))
    .route('/', dialectRoutes(auth, { planner, answer, publicUrl }))
    .route('/', toolRoutes({ auth, planner, assistants, ...tools, writer, publicUrl }))
    .route('/', libraryRoutes(auth, toolServers, meter))
    .use('/app/api/*', uncached)
    .route('/', accountRoutes({ auth, people, windows, meOf, publicUrl }))
    .route('/', conversationRoutes({ auth, conversations, views, windows, writer, answer, publicUrl }))
    .route('/', documentRoutes(auth, attachments))
    .use('/admin/api/*', uncached, auth.owner)
    .route('/admin/api', peopleRoutes(people, counters, publicUrl))
    .route('/admin/api', hostRoutes(hosts, hostViews))
    .route('/admin/api', statusRoutes({ config, hostViews, room, names, people, counters, toolServers, providers }))
    .route('/admin/api', logRoutes(records, departures, toolRuns))
    .route('/admin/api', backupRoutes(db, room, caches))
    .use('/metrics', auth.owner)
    .route('/', metricsRoutes(records, people, hostViews, room))
    .onError(appFault)
    .notFound(servePages(asset))

  async function drain(limitMs: number) {
    approvals.stopWaiting()
    await meter.active.drain(limitMs)
    titles?.dropAll()
    windows.closeAll()
    await toolServers.close()
    caches.flush()
  }

  return { fetch: (request, connection) => app.fetch(request, { connection, intake }), hosts, drain }
}

async function uncached(c: Context, next: Next) {
  await next()
  if (!c.res.headers.has('cache-control')) c.res.headers.set('cache-control', 'no-store')
}
