import { isLoopback } from '../../shared/addresses.ts'
import type { GatewayStatus } from '../../shared/api/status.ts'
import { t } from '../language.ts'
import { Link } from '../router.tsx'

/** For a new owner. It goes when all of it is done. */
export function Checklist({ status: { hosts, people, address = location.origin } }: { status: GatewayStatus }) {
  const steps = [
    { name: 'host', to: '/dashboard/hosts', isDone: hosts.some(({ connectedAt }) => connectedAt) },
    { name: 'address', to: '/dashboard/setup', isDone: !isLoopback(address) },
    { name: 'invitation', to: '/dashboard/people', isDone: Object.keys(people).length > 1 },
  ] as const
  if (steps.every(({ isDone }) => isDone)) return null
  return (
    <section class="card">
      <h2>{t('checklist.title')}</h2>
      <ul class="items">
        {steps.map(({ name, to, isDone }) => (
          <li key={name}>
            <span>
              {isDone ? t(`checklist.${name}`) : <Link to={to}>{t(`checklist.${name}`)}</Link>}
              {!isDone && name === 'address' && <small>{t('checklist.loopback', { address })}</small>}
            </span>
            {isDone && <b class="badge good">{t('outcome.done')}</b>}
          </li>
        ))}
      </ul>
    </section>
  )
}
