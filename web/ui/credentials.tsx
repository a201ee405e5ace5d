import type { CredentialView } from '../../shared/api/people.ts'
import { api } from '../api.ts'
import { Tick } from './form.tsx'
import { reporting } from './toast.tsx'

interface Props {
  credentials: CredentialView[]
  thisDevice?: string
  /** Where they are changed and revoked. */
  path: string
  onChange(): unknown
}

const CLOUD_NOTICE = 'For a chat app: say in the answer when the cloud was used'

/** For the form that makes a key. */
export const CloudNoticeTick = () => <Tick label={CLOUD_NOTICE} name="cloudNotice" on />

export function Credentials({ credentials, thisDevice, path, onChange }: Props) {
  const revoke = reporting((id: string) => api('DELETE', `${path}/${id}`).then(onChange))
  const setNotice = reporting((id: string, cloudNotice: boolean) =>
    api('PATCH', `${path}/${id}`, { cloudNotice }).finally(onChange),
  )
  return (
    <ul class="items">
      {credentials.map(({ id, kind, name, trusted, cloudNotice, createdAt }) => {
        const verb = kind === 'key' ? 'Revoke' : 'Sign out'
        const warning =
          kind === 'key' ? 'Apps that use it will stop working.' : 'It will need a new link to get back in.'
        return (
          <li key={id}>
            <span>
              {name} {id === thisDevice && <span class="badge">this one</span>}{' '}
              {trusted && <span class="badge">trusted</span>}
              <small>
                {kind === 'key' ? 'Key' : 'Device'} since {new Date(createdAt).toLocaleDateString()}
              </small>
              {kind === 'key' && (
                <label class="tick">
                  <input
                    type="checkbox"
                    checked={cloudNotice}
                    onChange={({ currentTarget }) => setNotice(id, currentTarget.checked)}
                  />{' '}
                  <small>{CLOUD_NOTICE}</small>
                </label>
              )}
            </span>
            <button
              type="button"
              aria-label={`${verb} ${name}`}
              onClick={() => confirm(`${verb} ${name}? ${warning}`) && revoke(id)}
            >
              {verb}
            </button>
          </li>
        )
      })}
    </ul>
  )
}
