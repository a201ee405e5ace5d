import type { GatewayStatus, HostView, ProviderView } from '../../shared/api/status.ts'
import type { LibraryState } from '../../shared/libraries.ts'
import { english } from '../../shared/messages/index.ts'
import { libraryLabel, money, storageLabel, warningsOf } from '../../shared/status-wording.ts'
import { table } from '../terminal.ts'
import { adminClient, named } from './client.ts'
import type { GatewayFlags } from './options.ts'
import { amount, show } from './output.ts'

const HOSTS = '/admin/api/hosts'
const NOTES_SHOWN = 10

export const joinCommand = (url: string, token: string) =>
  `Run this on the machine with the GPU:\n\n  hearthgate daemon --gateway ${url} --token ${token}`

function hostTable(hosts: HostView[]): string {
  if (!hosts.length) return 'There is no host yet: run "hearthgate hosts add NAME".'
  const rows = hosts.map(({ name, online, enrolled, engines, queue }) => [
    name,
    online ? 'online' : enrolled ? 'offline' : 'not enrolled',
    `${queue.running.length} running, ${queue.waiting.length} waiting`,
    engines.flatMap(({ models }) => models.map((model) => model.name)).join(', '),
  ])
  return table([['HOST', 'STATE', 'QUEUE', 'MODELS'], ...rows])
}

export async function listHosts(flags: GatewayFlags): Promise<void> {
  const hosts = await adminClient(flags).list<HostView>(HOSTS)
  show(flags, { data: hosts }, hostTable(hosts))
}

export async function addHost(name: string, flags: GatewayFlags): Promise<void> {
  const admin = adminClient(flags)
  const made = await admin.request<{ token: string; gateway?: string }>('POST', HOSTS, { name })
  show(flags, made, joinCommand(made.gateway ?? admin.url, made.token))
}

export async function removeHost(name: string, flags: GatewayFlags): Promise<void> {
  const admin = adminClient(flags)
  const { id } = named(await admin.list<HostView>(HOSTS), name, 'host')
  await admin.request('DELETE', `${HOSTS}/${id}`)
  show(flags, { id }, `Removed ${name}.`)
}

function libraryText(name: string, library: LibraryState): string {
  const notes = library.notes.slice(0, NOTES_SHOWN).map(({ path, note }) => [`  ${path}`, note])
  return table([[`Library ${name}`, libraryLabel(english, library)], ...notes])
}

function providerText(
  { provider, model, tokensToday, tokensPerDay, costThisMonth, costPerMonth }: ProviderView,
  currency?: string,
): string {
  const sums = [costThisMonth, costPerMonth].flatMap((sum) => (sum === undefined ? [] : money(english, sum, currency)))
  const tokens = `${model} at ${provider}: ${amount(tokensToday)} of ${amount(tokensPerDay)} tokens today`
  return sums.length ? `${tokens}, ${sums.join(' of ')} this month` : tokens
}

export async function status(flags: GatewayFlags): Promise<void> {
  const admin = adminClient(flags)
  const all = await admin.request<GatewayStatus>('GET', '/admin/api/status?probe=1')
  const { cloud, providers = cloud ? [cloud] : [], toolServers } = all
  const facts = table([
    ['Gateway', `${admin.url} (${all.version})`],
    ['People', Object.keys(all.people).length],
    ...(providers.length ? providers.map((each) => ['Cloud', providerText(each, all.currency)]) : [['Cloud', 'off']]),
    ['Storage', all.storage ? storageLabel(english, all.storage) : 'not known'],
    ['Tools', toolServers.map(({ name, online }) => (online ? name : `${name} (down)`)).join(', ') || 'none'],
  ])
  const warnings = warningsOf(english, all)
    .map((warning) => `Warning: ${warning}.`)
    .join('\n')
  const libraries = toolServers.flatMap(({ name, library }) => (library ? libraryText(name, library) : []))
  show(flags, all, [facts, hostTable(all.hosts), ...libraries, warnings].filter(Boolean).join('\n\n'))
}
