// Warns the owner of a cap that is nearly reached and of a host that has been away for long.
import { eq } from 'drizzle-orm'
import type { Alert } from '../../shared/api/status.ts'
import { toFault } from '../../shared/faults.ts'
import { log, logFault } from '../../shared/log.ts'
import { english } from '../../shared/messages/index.ts'
import { alertText } from '../../shared/status-wording.ts'
import type { Settings } from '../state/settings/index.ts'
import type { Database } from '../state/store/database.ts'
import { sentAlerts } from '../state/store/tables/settings.ts'
import type { Calendar } from '../state/usage/calendar.ts'
import type { Spending } from '../state/usage/spending.ts'
import type { Hosts } from '../upstreams/home/hosts.ts'

const NEARLY = 0.8
const LONGEST_REST_MS = 5 * 60_000
const SHORTEST_REST_MS = 1000
const WEBHOOK_MS = 10_000

interface Parts {
  db: Database
  settings: Pick<Settings, 'config'>
  calendar: Calendar
  spending: Spending
  hosts: Pick<Hosts, 'all'>
  /** Has `tell` called within so long. */
  wakeIn(ms: number): void
}

export class Alerts {
  readonly #parts: Parts
  #telling: Promise<void> = Promise.resolve()
  #isQueued = false
  #failedAt?: number

  constructor(parts: Parts) {
    this.#parts = parts
  }

  get current(): Alert[] {
    const all = [...this.#byKey().values()]
    return this.#failedAt && this.#parts.settings.config.alerts.webhook && all.length
      ? [...all, { kind: 'webhook' }]
      : all
  }

  /** Posts each warning to the webhook once. Never rejects. */
  tell(): Promise<void> {
    if (this.#isQueued || !this.#parts.settings.config.alerts.webhook) return this.#telling
    this.#isQueued = true
    // At a start, a Durable Object's sockets are attached only after this turn.
    this.#telling = this.#telling
      .then(() => new Promise((next) => setTimeout(next)))
      .then(() => this.#tellNew())
      .catch((error) => logFault(toFault(error)))
    return this.#telling
  }

  /** A key is the same for as long as its warning is about the same day, month or absence. */
  #byKey(): Map<string, Alert> {
    const { settings, calendar, spending, hosts } = this.#parts
    const { cloud, currency, alerts } = settings.config
    const found = new Map<string, Alert>()
    const add = (alert: Alert, ...key: unknown[]) => found.set(JSON.stringify([alert.kind, ...key]), alert)
    for (const config of cloud) {
      const { name: provider, tokensPerDay, costPerMonth } = config
      const { tokens, cost } = spending.spent(config)
      if (tokens >= NEARLY * tokensPerDay)
        add({ kind: 'tokens', provider, used: tokens, cap: tokensPerDay }, provider, calendar.today, tokensPerDay)
      if (costPerMonth && cost >= NEARLY * costPerMonth)
        add(
          { kind: 'money', provider, used: cost, cap: costPerMonth, currency },
          provider,
          calendar.month,
          costPerMonth,
        )
    }
    for (const { row, offlineSince: since } of hosts.all)
      if (since && Date.now() - since >= alerts.offlineFor)
        add({ kind: 'offline', host: row.name, since }, row.id, row.connectedAt)
    return found
  }

  async #tellNew(): Promise<void> {
    this.#isQueued = false
    const { db, settings, wakeIn } = this.#parts
    const { webhook, offlineFor } = settings.config.alerts
    if (!webhook) return
    // A machine that falls asleep closes nothing, so only looking again finds it.
    const restMs = Math.max(SHORTEST_REST_MS, Math.min(LONGEST_REST_MS, offlineFor / 4))
    wakeIn(restMs)
    if (Date.now() - (this.#failedAt ?? 0) < restMs / 2) return
    const holding = this.#byKey()
    const sent = db
      .select()
      .from(sentAlerts)
      .all()
      .map(({ key }) => key)
    for (const key of sent) if (!holding.has(key)) db.delete(sentAlerts).where(eq(sentAlerts.key, key)).run()
    for (const [key, alert] of holding) {
      if (sent.includes(key)) continue
      this.#failedAt = (await post(webhook, alert)) ? undefined : Date.now()
      if (this.#failedAt) return log.warn('the webhook did not take a warning')
      db.insert(sentAlerts).values({ key }).onConflictDoNothing().run()
    }
  }
}

/** Slack reads `text`, and Discord `content`. In neither may a name turn into a mention. */
async function post(webhook: string, alert: Alert): Promise<boolean> {
  const text = `hearthgate: ${alertText(english, alert)}.`.replace(/[<@]/g, '$&\u200b')
  const response = await fetch(webhook, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ text, content: text, ...alert }),
    redirect: 'manual',
    signal: AbortSignal.timeout(WEBHOOK_MS),
  }).catch(() => {})
  await response?.body?.cancel()
  return response?.ok === true
}
