import { renderUnicodeCompact } from 'uqr'
import * as z from 'zod'
import { isLoopback } from '../../shared/addresses.ts'
import type { Invitation, PersonView } from '../../shared/api/people.ts'
import { duration } from '../../shared/config/values.ts'
import { Fault } from '../../shared/faults.ts'
import { readFlags } from '../flags.ts'
import { confirm, table } from '../terminal.ts'
import { adminClient, type GatewayClient, named } from './client.ts'
import type { GatewayFlags } from './options.ts'
import { amount, show } from './output.ts'
import { ownerOf } from './welcome.ts'

const USERS = '/admin/api/users'
const credentialPath = (id: string) => `/admin/api/credentials/${encodeURIComponent(id)}`

const whole = z
  .string()
  .regex(/^\d[\d_,]*$/, 'write a whole number')
  .transform((text) => Number(text.replace(/\D/g, '')))
const list = z.string().transform((text) =>
  text
    .split(',')
    .map((name) => name.trim())
    .filter(Boolean),
)
const yesOrNo = z.stringbool('write yes or no')
const orUnset = <T>(word: string, schema: z.ZodType<T>) =>
  z.preprocess((text) => (text === word ? null : text), schema.nullable())

const limitFlags = z
  .object({
    rename: z.string(),
    owner: yesOrNo,
    requestsPerMinute: whole,
    concurrent: whole,
    tokensPerDay: orUnset('none', whole),
    cloud: yesOrNo,
    cloudTokensPerDay: whole,
    providers: orUnset('all', list),
    models: orUnset('all', list),
    tools: z.preprocess((text) => (text === 'none' ? '' : text), list),
    budget: orUnset('default', duration),
  })
  .partial()
  .transform(({ rename, budget, ...same }) => ({ ...same, name: rename, firstTokenMs: budget }))

const keyFlags = z.object({ trusted: z.boolean(), cloudNotice: yesOrNo }).partial()

const find = async (admin: GatewayClient, name: string) => named(await admin.list<PersonView>(USERS), name, 'person')

export async function invite(name: string | undefined, flags: GatewayFlags & { expires: string }): Promise<void> {
  const admin = adminClient(flags)
  const fields = readFlags(limitFlags, flags)
  readFlags(z.object({ expires: duration }), flags)
  const people = await admin.list<PersonView>(USERS)
  const known =
    name === undefined
      ? await ownerOf(admin)
      : people.find((each) => each.name.toLowerCase() === name.trim().toLowerCase())
  if (known) await admin.request('PATCH', `${USERS}/${known.id}`, fields)
  const { id } = known ?? (await admin.request<{ id: string }>('POST', USERS, { ...fields, name, key: false }))
  const { link, expiresAt } = await admin.request<Invitation>('POST', `${USERS}/${id}/invitations`, {
    expires: flags.expires,
  })
  const lines = [
    renderUnicodeCompact(link),
    link,
    `It signs one browser in as ${name ?? 'the owner'}${known && name ? ', who is already a member' : ''}, until ${new Date(expiresAt).toLocaleString()}.`,
    isLoopback(link) && 'Only this machine can open that address: see docs/remote-access.md.',
  ]
  show(flags, { id, link, expiresAt }, lines.filter(Boolean).join('\n'))
}

export async function listUsers(flags: GatewayFlags): Promise<void> {
  const people = await adminClient(flags).list<PersonView>(USERS)
  const rows = people.map((each) => [
    each.name + (each.owner ? ' (owner)' : '') + (each.invitedUntil ? ' (invited)' : ''),
    `${each.requestsPerMinute}/min, ${each.concurrent} at once`,
    `${amount(each.today.tokens)} / ${amount(each.tokensPerDay)}`,
    each.cloud ? `${amount(each.today.cloudTokens)} / ${amount(each.cloudTokensPerDay)}` : 'off',
    each.models?.join(',') ?? 'all',
    each.owner ? 'all' : each.tools.join(',') || 'none',
  ])
  show(
    flags,
    { data: people },
    table([['NAME', 'REQUESTS', 'TOKENS TODAY', 'CLOUD TODAY', 'MODELS', 'TOOLS'], ...rows]),
  )
}

export async function addUser(name: string, flags: GatewayFlags): Promise<void> {
  const made = await adminClient(flags).request<{ key: string }>('POST', USERS, {
    ...readFlags(limitFlags, flags),
    name,
  })
  show(flags, made, `The key of ${name}, which is shown only now:\n${made.key}`)
}

export async function setUser(name: string, flags: GatewayFlags): Promise<void> {
  const admin = adminClient(flags)
  const fields = readFlags(limitFlags, flags)
  if (Object.values(fields).every((value) => value === undefined))
    throw new Fault('setup', 'say what to change: see "hearthgate users set --help".')
  show(flags, await admin.request('PATCH', `${USERS}/${(await find(admin, name)).id}`, fields), `Changed ${name}.`)
}

export async function removeUser(name: string, flags: GatewayFlags & { yes?: boolean }): Promise<void> {
  const admin = adminClient(flags)
  const { id } = await find(admin, name)
  if (!flags.yes && process.stdin.isTTY && !(await confirm(`Remove ${name}, with all their conversations?`, false)))
    return
  await admin.request('DELETE', `${USERS}/${id}`)
  show(flags, { id }, `Removed ${name}.`)
}

export async function uninvite(name: string, flags: GatewayFlags): Promise<void> {
  const admin = adminClient(flags)
  const { id } = await find(admin, name)
  await admin.request('DELETE', `${USERS}/${id}/invitations`)
  show(flags, { id }, `${name} has no open link now.`)
}

export async function listKeys(name: string, flags: GatewayFlags): Promise<void> {
  const { credentials } = await find(adminClient(flags), name)
  const rows = credentials.map((each) => [
    each.id,
    each.name,
    each.trusted ? 'trusted key' : each.kind,
    each.cloudNotice ? 'yes' : 'no',
    new Date(each.createdAt).toLocaleDateString(),
    each.usedAt ? new Date(each.usedAt).toLocaleDateString() : '',
  ])
  show(flags, { data: credentials }, table([['ID', 'NAME', 'KIND', 'CLOUD NOTICE', 'SINCE', 'LAST USED'], ...rows]))
}

export async function addKey(name: string, flags: GatewayFlags & { name: string }): Promise<void> {
  const admin = adminClient(flags)
  const path = `${USERS}/${(await find(admin, name)).id}/keys`
  const made = await admin.request<{ key: string }>('POST', path, { name: flags.name, ...readFlags(keyFlags, flags) })
  show(flags, made, `A new key of ${name}, which is shown only now:\n${made.key}`)
}

export async function setKey(id: string, flags: GatewayFlags): Promise<void> {
  await adminClient(flags).request('PATCH', credentialPath(id), readFlags(keyFlags, flags))
  show(flags, { id }, 'Changed.')
}

export async function revoke(id: string, flags: GatewayFlags): Promise<void> {
  await adminClient(flags).request('DELETE', credentialPath(id))
  show(flags, { id }, 'Revoked.')
}
