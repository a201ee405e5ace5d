import type { GatewayStatus } from '../../shared/api/status.ts'
import { needsDashboardMessages, t } from '../language.ts'
import { Link, path } from '../router.tsx'
import { TopBar } from '../sidebar.tsx'
import { useApi } from '../ui/loading.ts'
import { Hosts } from './hosts.tsx'
import { Requests, ToolRuns } from './logs.tsx'
import { Overview } from './overview.tsx'
import { People } from './people.tsx'

const TABS = [
  { to: '/dashboard', label: 'overview', View: Overview },
  { to: '/dashboard/hosts', label: 'hosts', View: Hosts },
  { to: '/dashboard/people', label: 'people', View: People },
  { to: '/dashboard/requests', label: 'requests', View: Requests },
  { to: '/dashboard/tools', label: 'toolRuns', View: ToolRuns },
] as const
/** A page that is left open all day has to stay well within Cloudflare's 100,000 requests. */
const QUEUE_REFRESH_MS = 3000
const OTHER_REFRESH_MS = 60_000

needsDashboardMessages.value = true

export const Page = () => (t.known('tab.overview') ? <Dashboard /> : null)

function Dashboard() {
  const View = TABS.find(({ to }) => to === path.value)?.View ?? Overview
  const everyMs = View === Hosts ? QUEUE_REFRESH_MS : OTHER_REFRESH_MS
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
      <div class="page wide">{value && <View status={value} onChange={reload} />}</div>
    </main>
  )
}
