import { Hono } from 'hono'
import type { HostView, StorageUse } from '../../../shared/api/status.ts'
import type { People } from '../../state/people.ts'
import type { Records } from '../../state/records/index.ts'
import { firstTokens, outcomesOf, type Row, rowsOf, sumOf } from '../../state/records/tally.ts'
import type { StorageRoom } from '../../state/store/room.ts'
import type { AppEnv } from '../http/env.ts'

const quoted = (value: string) => `"${value.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n')}"`

function lines(name: string, names: string[], rows: Row[]): string[] {
  return rows.map(({ labels, value }) => {
    const pairs = names.map((label, index) => `${label}=${quoted(labels[index] ?? '')}`)
    return `hearthgate_${name}${pairs.length ? `{${pairs.join(',')}}` : ''} ${value}`
  })
}

const heading = (name: string, type: string, help: string) => [
  `# HELP hearthgate_${name} ${help}`,
  `# TYPE hearthgate_${name} ${type}`,
]

export const metricsRoutes = (records: Records, people: People, hostViews: () => HostView[], room: StorageRoom) =>
  new Hono<AppEnv>().get('/metrics', (c) =>
    c.body(metricsText(records, people, hostViews(), room.use), 200, {
      'content-type': 'text/plain; version=0.0.4; charset=utf-8',
    }),
  )

/** Prometheus' text format. Counters come from storage, so they outlast a Durable Object's sleep. */
function metricsText(records: Records, people: People, views: HostView[], storage: StorageUse): string {
  const tally = records.allTime()
  const counter = (name: string, help: string, labels: string[], rows = rowsOf(tally, name)) => [
    ...heading(`${name}_total`, 'counter', help),
    ...lines(`${name}_total`, labels, rows),
  ]
  const gauge = (name: string, help: string, read: (host: HostView) => number) => [
    ...heading(name, 'gauge', help),
    ...lines(
      name,
      ['host'],
      views.map((host) => ({ labels: [host.name], value: read(host) })),
    ),
  ]
  const byPerson = rowsOf(tally, 'cloud_tokens').map(({ labels: [id = ''], value }) => ({
    labels: [people.find(id)?.name ?? id],
    value,
  }))
  const costs = rowsOf(tally, 'cloud_cost').map(({ labels: [provider = '', id = ''], value }) => ({
    labels: [provider, people.find(id)?.name ?? id],
    value,
  }))
  const outcomes = Object.entries(outcomesOf(tally)).map(([outcome, value]) => ({ labels: [outcome], value }))
  const buckets = firstTokens(tally).map(({ bound, within }) => ({
    labels: [bound === Infinity ? '+Inf' : String(bound / 1000)],
    value: within,
  }))
  const all = [
    ...counter('requests', 'Requests that were admitted.', ['model', 'kind', 'route', 'outcome']),
    ...counter('outcomes', 'All requests, each by the one way in which it ended.', ['outcome'], outcomes),
    ...counter('refusals', 'Requests that were not admitted.', ['kind', 'code']),
    ...counter('tokens', 'Tokens, at home and in the cloud.', ['model', 'direction']),
    ...counter('cloud_tokens', 'Tokens spent in the cloud.', ['user'], byPerson),
    ...counter('cloud_cost', 'Money spent in the cloud, where prices are given.', ['provider', 'user'], costs),
    ...counter('departures', 'Times that a prompt was sent to a provider.', ['provider']),
    ...counter('repairs', 'What the guard did.', ['model', 'repair']),
    ...heading('first_token_seconds', 'histogram', "From a chat's arrival to its first token."),
    ...lines('first_token_seconds_bucket', ['le'], buckets),
    `hearthgate_first_token_seconds_sum ${sumOf(rowsOf(tally, 'first_token_ms')) / 1000}`,
    `hearthgate_first_token_seconds_count ${buckets.at(-1)?.value}`,
    ...heading('storage_bytes', 'gauge', 'What the database takes.'),
    `hearthgate_storage_bytes ${storage.bytes}`,
    ...heading('storage_limit_bytes', 'gauge', 'The most that it could take.'),
    `hearthgate_storage_limit_bytes ${storage.limit}`,
    ...gauge('host_online', 'Whether its daemon is connected.', ({ online }) => Number(online)),
    ...gauge('queue_running', 'Jobs on the GPU.', ({ queue }) => queue.running.length),
    ...gauge('queue_waiting', 'Jobs in line.', ({ queue }) => queue.waiting.length),
  ]
  return `${all.join('\n')}\n`
}
