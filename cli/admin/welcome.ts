import type { Invitation, PersonView } from '../../shared/api/people.ts'
import { readNote, writeNote } from '../data-dir.ts'
import { GatewayClient } from './client.ts'

/** The first owner, who is made if there is none. */
export async function ownerOf(admin: GatewayClient): Promise<{ id: string }> {
  const people = await admin.list<PersonView>('/admin/api/users')
  let name = 'Owner'
  for (let n = 2; people.some((person) => person.name.toLowerCase() === name.toLowerCase()); n++) name = `Owner ${n}`
  return (
    people.find(({ owner }) => owner) ?? admin.request('POST', '/admin/api/users', { name, owner: true, key: false })
  )
}

/** A new sign-in link for the owner, and the owner's key for this machine, which is made only once. */
export async function welcomeOwner(admin: GatewayClient, dataDir: string): Promise<{ link: string; key: string }> {
  const path = `/admin/api/users/${(await ownerOf(admin)).id}`
  const { link } = await admin.request<Invitation>('POST', `${path}/invitations`, { expires: '1d' })
  const kept = readNote(dataDir, 'owner.key')
  if (kept && (await new GatewayClient(admin.url, kept).list('/v1/models').catch(() => false)))
    return { link, key: kept }
  const { key } = await admin.request<{ key: string }>('POST', `${path}/keys`, { name: 'Command line' })
  return { link, key: writeNote(dataDir, 'owner.key', key) }
}
