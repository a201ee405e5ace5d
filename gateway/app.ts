import { type Context, Hono, type Next } from 'hono'
import type { ConfigValues } from '../shared/config/entries.ts'
import { ENROL_PATH, VERSION_HEADER } from '../shared/tunnel/protocol.ts'
import { answering } from './answer.ts'
import { backupRoutes } from './api/admin/backup.ts'
import { hostRoutes, hostView } from './api/admin/hosts.ts'
import { logRoutes } from './api/admin/logs.ts'
import { metricsRoutes } from './api/admin/metrics.ts'
import { peopleRoutes } from './api/admin/people.ts'
import { settingsRoutes } from './api/admin/settings.ts'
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
import { Alerts } from './policies/alerts.ts'
import { Assistants } from './policies/assistant/index.ts'
import { Attachments } from './policies/attachments.ts'
import { Meter } from './policies/meter/index.ts'
import { Queues } from './policies/queue/index.ts'
import { Approvals } from './state/approvals.ts'
import { Conversations } from './state/conversations.ts'
import { Departures } from './state/departures.ts'
import { type Caller, People } from './state/people.ts'
import { Records } from './state/records/index.ts'
import { Settings } from './state/settings/index.ts'
import { StoredEntries } from './state/settings/stored.ts'
import { openDatabase, type SqlStorage } from './state/store/database.ts'
import { StorageRoom } from './state/store/room.ts'
import { ToolRuns } from './state/tool-runs.ts'
import { Calendar } from './state/usage/calendar.ts'
import { UsageCounters } from './state/usage/counters.ts'
import { WorkShares } from './state/usage/shares.ts'
import { Spending } from './state/usage/spending.ts'
import type { Upload } from './upstreams/cloud/provider.ts'
import { Providers } from './upstreams/cloud/providers.ts'
import { Hosts } from './upstreams/home/hosts.ts'
import { ToolServers } from './upstreams/tool-servers.ts'

export interface GatewayDeps {
  /** The gateway's keys of the config file. They have passed the schema. */
  file: ConfigValues
  adminKey: string
  storage: SqlStorage
  /** What this runtime has room for. */
  bounds: { bytesInFlight: number; storedBytesAPerson: number }
  asset: FindAsset
  /** Has `wake` called within so long. */
  wakeIn(ms: number): void
  /** For a runtime that can tell when a request's body begins to leave. */
  upload?: Upload
}

export interface Gateway {
  fetch(request: Request, connection: Connection): Response | Promise<Response>
  hosts: Hosts
  settings: Pick<Settings, 'config' | 'takeFile'>
  wake(): Promise<void>
  /** Lets answers end, for at most `limitMs`, and then writes what is only in memory. */
  drain(limitMs: number): Promise<void>
}

/** The whole gateway, for either runtime. A runtime adds storage, files and the daemons' WebSockets. */
export async function createGateway({
  file,
  adminKey,
  storage,
  bounds,
  asset,
  wakeIn,
  upload,
}: GatewayDeps): Promise<Gateway> {
  const db = await openDatabase(storage)
  const settings = new Settings(new StoredEntries(db, adminKey), file)
  await settings.reload()
  const calendar = new Calendar(() => settings.config.timeZone)
  const people = new People(db)
  const counters = new UsageCounters(db, calendar)
  const spending = new Spending(db, calendar, () => settings.providerNames)
  const work = new WorkShares()
  const records = new Records(db, () => settings.config.keepRecords)
  const departures = new Departures(db, counters, spending)
  const room = new StorageRoom(storage, () => settings.config.storage.limitMb)
  const bytesAPerson = () => (settings.config.storage.perPersonMb ?? 0) * 1e6 || bounds.storedBytesAPerson
  const conversations = new Conversations(db, room, bytesAPerson)
  const approvals = new Approvals(db, () => settings.config.approvals.expire)
  const toolRuns = new ToolRuns(db, () => settings.config.approvals)

  const hosts = new Hosts(db)
  const toolServers = new ToolServers(hosts)
  const providers = new Providers(upload)

  const meter = new Meter(people, counters, records, departures)
  const tools = { servers: toolServers, approvals, runs: toolRuns }
  const assistants = new Assistants(tools, people)
  const attachments = new Attachments(hosts)
  const queues = new Queues()
  const alerts = new Alerts({ db, settings, calendar, spending, hosts, wakeIn })
  const planner = new Planner(new ModelNames(settings.config, hosts), toolServers, providers)
  const calibrator = new Calibrator(queues, () => settings.config.calibrateAfter)
  const answer = answering(meter, attachments, assistants, queues, departures, work, calibrator)

  function prepareAssistants() {
    const plans = Object.keys(settings.config.assistants).flatMap((name) => planner.standing(name) ?? [])
    // With one slot only the last one stays, so the first in the config goes last.
    for (const plan of plans.reverse()) void answer.standBy(plan)
  }
  function applySettings() {
    const { config } = settings
    planner.names = new ModelNames(config, hosts)
    providers.apply(config.cloud)
    toolServers.apply(config.mcpServers)
    void alerts.tell()
  }
  applySettings()
  settings.onChange = () => {
    applySettings()
    prepareAssistants()
  }
  hosts.onInventory = prepareAssistants
  spending.onSettled = () => void alerts.tell()

  const auth = new Authenticator(people, adminKey)
  const intake = { memory: new RequestMemory(bounds.bytesInFlight), work, people, settings, meter }
  const meOf = (caller: Caller, address: string) => meView(people, counters, planner, caller, address)
  const windows = new Windows(meOf)
  const views = new ConversationViews(conversations, windows)
  const titles = new Titles(conversations, views, answer.aside)
  const writer = new AnswerWriter({ conversations, views, approvals, planner, answer, memory: intake.memory, titles })
  const hostViews = () => hosts.all.map((host) => hostView(host, queues))
  const caches = {
    flush() {
      for (const part of [counters, spending, records, hosts]) part.flush()
    },
    async reload() {
      for (const part of [people, counters, spending, hosts]) part.reload()
      await settings.reload()
      windows.closeAll()
    },
  }

  const app = new Hono<AppEnv>()
    .get('/healthz', (c) => c.json({ status: 'ok' }))
    .post(ENROL_PATH, async (c) => c.json(await enrol(hosts, c.req.header(VERSION_HEADER), await readJson(c))))
    .route('/', dialectRoutes(auth, { planner, answer }))
    .route('/', toolRoutes({ auth, planner, assistants, ...tools, writer }))
    .route('/', libraryRoutes(auth, toolServers, meter))
    .use('/app/api/*', uncached)
    .route('/', accountRoutes({ auth, people, windows, meOf }))
    .route('/', conversationRoutes({ auth, conversations, views, windows, writer, answer }))
    .route('/', documentRoutes(auth, attachments))
    .use('/admin/api/*', uncached, auth.owner)
    .route('/admin/api', peopleRoutes(people, counters))
    .route('/admin/api', hostRoutes(hosts, hostViews))
    .route(
      '/admin/api',
      statusRoutes({ settings, hostViews, room, planner, people, spending, toolServers, providers, alerts }),
    )
    .route('/admin/api', settingsRoutes(settings, providers, planner, calendar))
    .route('/admin/api', logRoutes(records, departures, toolRuns))
    .route('/admin/api', backupRoutes(db, room, caches))
    .use('/metrics', auth.owner)
    .route('/', metricsRoutes(records, people, hostViews, room))
    .onError(appFault)
    .notFound(servePages(asset))

  async function drain(limitMs: number) {
    approvals.stopWaiting()
    await meter.active.drain(limitMs)
    titles.dropAll()
    windows.closeAll()
    await toolServers.close()
    caches.flush()
  }

  return {
    fetch: (request, connection) => app.fetch(request, { connection, intake }),
    hosts,
    settings,
    wake: () => alerts.tell(),
    drain,
  }
}

async function uncached(c: Context, next: Next) {
  await next()
  if (!c.res.headers.has('cache-control')) c.res.headers.set('cache-control', 'no-store')
}
