import { useState } from 'preact/hooks'
import type { Invitation, PersonView } from '../../shared/api/people.ts'
import type { GatewayStatus } from '../../shared/api/status.ts'
import { api } from '../api.ts'
import { number, t } from '../language.ts'
import { NameForm } from '../ui/form.tsx'
import { useApi } from '../ui/loading.ts'
import { OpenLink } from '../ui/open-link.tsx'
import { asLink, type Secret, SecretDialog } from '../ui/secret.tsx'
import { reporting } from '../ui/toast.tsx'
import { PersonDialog } from './person.tsx'
import { REFRESH_MS } from './refresh.ts'

const USERS = '/admin/api/users'

function todayOf({ today, tokensPerDay, cloud, cloudTokensPerDay, requestsPerMinute }: PersonView): string {
  const share = (used: number, limit: number | null) =>
    limit === null ? number(used) : t('common.partOf', { part: number(used), whole: number(limit) })
  return [
    t('people.tokensToday', { used: share(today.tokens, tokensPerDay) }),
    cloud ? t('people.inCloud', { used: share(today.cloudTokens, cloudTokensPerDay) }) : t('overview.noCloud'),
    t('people.perMinute', { count: requestsPerMinute }),
  ].join(' · ')
}

export function People({ status }: { status: GatewayStatus }) {
  const { value, reload } = useApi<{ data: PersonView[] }>(USERS, { everyMs: REFRESH_MS })
  const [secret, setSecret] = useState<Secret>()
  const [editing, setEditing] = useState<string>()
  const edited = value?.data.find(({ id }) => id === editing)
  const invite = async (id: string, name: string) =>
    setSecret(
      asLink(
        t('people.linkFor', { name }),
        await api<Invitation>('POST', `${USERS}/${id}/invitations`, {}).finally(reload),
      ),
    )
  async function add(name: string) {
    const { id } = await api<{ id: string }>('POST', USERS, { name, key: false })
    await invite(id, name)
  }
  return (
    <section class="card">
      <NameForm label={t('person.name')} submit={t('people.invite')} onSubmit={add} />
      <ul class="items">
        {value?.data.map((person) => (
          <li key={person.id}>
            <span>
              {person.name} {person.owner && <span class="badge">{t('badge.owner')}</span>}
              <small>{todayOf(person)}</small>
              <OpenLink until={person.invitedUntil} path={`${USERS}/${person.id}/invitations`} onChange={reload} />
            </span>
            <button
              type="button"
              aria-label={t('people.newLinkFor', { name: person.name })}
              onClick={() => reporting(invite)(person.id, person.name)}
            >
              {t('people.link')}
            </button>
            <button
              type="button"
              aria-label={t('common.editNamed', { name: person.name })}
              onClick={() => setEditing(person.id)}
            >
              {t('common.edit')}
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
