import type { GatewayStatus } from '../../shared/api/status.ts'
import { warningsOf } from '../../shared/status-wording.ts'
import { needsDashboardMessages, t } from '../language.ts'
import { Link, path } from '../router.tsx'
import { TopBar } from '../sidebar.tsx'
import { useApi } from '../ui/loading.ts'
import { Hosts } from './hosts.tsx'
import { Requests, ToolRuns } from './logs.tsx'
import { Overview } from './overview.tsx'
import { People } from './people.tsx'
import { QUEUE_REFRESH_MS, REFRESH_MS } from './refresh.ts'
import { Setup } from './settings/page.tsx'

const TABS = [
  { to: '/dashboard', label: 'overview', View: Overview },
  { to: '/dashboard/hosts', label: 'hosts', View: Hosts },
  { to: '/dashboard/people', label: 'people', View: People },
  { to: '/dashboard/setup', label: 'setup', View: Setup },
  { to: '/dashboard/requests', label: 'requests', View: Requests },
  { to: '/dashboard/tools', label: 'toolRuns', View: ToolRuns },
] as const

needsDashboardMessages.value = true

export const Page = () => (t.known('tab.overview') ? <Dashboard /> : null)

function Dashboard() {
  const View = TABS.find(({ to }) => to === path.value)?.View ?? Overview
  const everyMs = View === Hosts ? QUEUE_REFRESH_MS : REFRESH_MS
  const { value, reload } = useApi<GatewayStatus>('/admin/api/status', {
    everyMs,
    version: TABS.findIndex((tab) => tab.View === View),
  })
  return (
    <main>
      <TopBar title={t('nav.dashboard')} />
      <nav class="tabs" aria-label={t('nav.dashboard')}>
        {TABS.map(({ to, label }) => (
          <Link key={to} to={to}>
            {t(`tab.${label}`)}
          </Link>
        ))}
      </nav>
      <div class="page wide">
        {value &&
          warningsOf(t, value).map((warning) => (
            <p key={warning} class="error">
              {t('overview.warning', { warning })}
            </p>
          ))}
        {value && <View status={value} onChange={reload} />}
      </div>
    </main>
  )
}
