import type { PersonView } from '../../gateway/api/people-views.ts'
import { reporting } from './toast.tsx'

interface Props {
  credentials: PersonView['credentials']
  thisDevice?: string
  onRevoke(id: string): Promise<unknown>
}

export function Credentials({ credentials, thisDevice, onRevoke }: Props) {
  return (
    <ul class="items">
      {credentials.map(({ id, kind, name, trusted, createdAt }) => {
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
            </span>
            <button
              type="button"
              aria-label={`${verb} ${name}`}
              onClick={() => confirm(`${verb} ${name}? ${warning}`) && reporting(onRevoke)(id)}
            >
              {verb}
            </button>
          </li>
        )
      })}
    </ul>
  )
}
