import type { CredentialView } from '../../shared/api/people.ts'
import { api } from '../api.ts'
import { forgetDrafts } from '../chat/state/drafts.ts'
import { day, moment, t } from '../language.ts'
import { Tick } from './form.tsx'
import { IconButton } from './icon.tsx'
import { reporting } from './toast.tsx'

interface Props {
  credentials: CredentialView[]
  thisDevice?: string
  /** Where they are changed and revoked. */
  path: string
  onChange?(): unknown
}

/** For the form that makes a key. */
export const CloudNoticeTick = () => <Tick label={t('keys.cloudNotice')} name="cloudNotice" on />

export function Credentials({ credentials, thisDevice, path, onChange }: Props) {
  const revoke = reporting(async (id: string) => {
    await api('DELETE', `${path}/${id}`)
    if (id === thisDevice) forgetDrafts()
    onChange?.()
  })
  const setNotice = reporting((id: string, cloudNotice: boolean) =>
    api('PATCH', `${path}/${id}`, { cloudNotice }).finally(onChange),
  )
  function rename(id: string, before: string) {
    const name = prompt(t('device.newName'), before)?.trim()
    if (name && name !== before) void reporting(() => api('PATCH', `${path}/${id}`, { name }).then(onChange))()
  }
  return (
    <ul class="items">
      {credentials.map(({ id, kind, name, trusted, cloudNotice, createdAt, usedAt }) => {
        return (
          <li key={id}>
            <span>
              {name} {id === thisDevice && <span class="badge">{t('badge.thisOne')}</span>}{' '}
              {trusted && <span class="badge">{t('badge.trusted')}</span>}
              <small>{t(`${kind}.since`, { day: day(createdAt) })}</small>
              {usedAt && <small>{t('device.lastUsed', { when: moment(usedAt) })}</small>}
              {kind === 'key' && (
                <label class="tick">
                  <input
                    type="checkbox"
                    checked={cloudNotice}
                    onChange={({ currentTarget }) => setNotice(id, currentTarget.checked)}
                  />{' '}
                  <small>{t('keys.cloudNotice')}</small>
                </label>
              )}
            </span>
            <IconButton icon="edit" label={t('device.rename', { name })} onClick={() => rename(id, name)} />
            <button
              type="button"
              aria-label={t(`${kind}.removeNamed`, { name })}
              onClick={() => confirm(t(`${kind}.confirmRemove`, { name })) && revoke(id)}
            >
              {t(`${kind}.remove`)}
            </button>
          </li>
        )
      })}
    </ul>
  )
}
