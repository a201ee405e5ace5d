import { useState } from 'preact/hooks'
import type { Invitation, PersonView } from '../../shared/api/people.ts'
import type { GatewayStatus } from '../../shared/api/status.ts'
import { api } from '../api.ts'
import { NameForm } from '../ui/form.tsx'
import { useApi } from '../ui/loading.ts'
import { asLink, type Secret, SecretDialog } from '../ui/secret.tsx'
import { reporting } from '../ui/toast.tsx'
import { PersonDialog } from './person.tsx'

const USERS = '/admin/api/users'

function todayOf({ today, tokensPerDay, cloud, cloudTokensPerDay, requestsPerMinute }: PersonView): string {
  const share = (used: number, limit: number | null) =>
    used.toLocaleString() + (limit === null ? '' : ` of ${limit.toLocaleString()}`)
  const inCloud = cloud ? `${share(today.cloudTokens, cloudTokensPerDay)} in the cloud` : 'no cloud'
  return `${share(today.tokens, tokensPerDay)} tokens today · ${inCloud} · ${requestsPerMinute.toLocaleString()} requests a minute`
}

export function People({ status }: { status: GatewayStatus }) {
  const { value, reload } = useApi<{ data: PersonView[] }>(USERS)
  const [secret, setSecret] = useState<Secret>()
  const [editing, setEditing] = useState<string>()
  const edited = value?.data.find(({ id }) => id === editing)
  const invite = async (id: string, name: string) =>
    setSecret(asLink(`Link for ${name}`, await api<Invitation>('POST', `${USERS}/${id}/invitations`, {})))
  async function add(name: string) {
    const { id } = await api<{ id: string }>('POST', USERS, { name, key: false })
    reload()
    await invite(id, name)
  }
  return (
    <section class="card">
      <NameForm label="Name" submit="Invite" onSubmit={add} />
      <ul class="items">
        {value?.data.map((person) => (
          <li key={person.id}>
            <span>
              {person.name} {person.owner && <span class="badge">owner</span>}
              <small>{todayOf(person)}</small>
            </span>
            <button
              type="button"
              aria-label={`New link for ${person.name}`}
              onClick={() => reporting(invite)(person.id, person.name)}
            >
              Link
            </button>
            <button type="button" aria-label={`Edit ${person.name}`} onClick={() => setEditing(person.id)}>
              Edit
            </button>
          </li>
        ))}
      </ul>
      {edited && (
        <PersonDialog
          person={edited}
          status={status}
          onChange={reload}
          onSecret={setSecret}
          onClose={() => setEditing(undefined)}
        />
      )}
      <SecretDialog secret={secret} onClose={() => setSecret(undefined)} />
    </section>
  )
}
