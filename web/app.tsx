import type { ComponentType } from 'preact'
import { signedOut } from './api.ts'
import { ApprovalsPage } from './approvals.tsx'
import { ChatPage } from './chat/page.tsx'
import { JoinPage, SignedOutPage, Splash } from './join.tsx'
import { path } from './router.tsx'
import { me, refreshMe, unreachable } from './session.ts'
import { Sidebar } from './sidebar.tsx'
import { useLoaded } from './ui/loading.ts'
import { Toast } from './ui/toast.tsx'

/** Loaded on demand, which keeps the chat page small. */
const PAGES: Record<string, () => Promise<{ Page: ComponentType }>> = {
  settings: () => import('./settings/page.tsx'),
  dashboard: () => import('./dashboard/page.tsx'),
}

function LatePage({ load }: { load: () => Promise<{ Page: ComponentType }> }) {
  const Page = useLoaded(load, [load]).value?.Page
  return Page ? <Page /> : null
}

function Screen() {
  const [, section = '', id] = path.value.split('/')
  if (section === 'join') return <JoinPage />
  if (signedOut.value) return <SignedOutPage />
  if (!me.value && !unreachable.value) return null
  if (!me.value)
    return (
      <Splash title="Can't reach home">
        <button type="button" class="primary" onClick={refreshMe}>
          Try again
        </button>
      </Splash>
    )
  const load = Object.hasOwn(PAGES, section) ? PAGES[section] : undefined
  return (
    <div class="shell">
      <Sidebar />
      {load ? (
        <LatePage key={section} load={load} />
      ) : section === 'approvals' ? (
        <ApprovalsPage />
      ) : (
        <ChatPage id={section === 'c' ? id : undefined} />
      )}
    </div>
  )
}

export const App = () => (
  <>
    <Screen />
    <Toast />
  </>
)
