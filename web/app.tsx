import type { ComponentType } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { signedOut } from './api.ts'
import { ApprovalsPage } from './approvals.tsx'
import { ChatPage } from './chat/page.tsx'
import { JoinPage, SignedOutPage, Splash } from './join.tsx'
import { speaking, t } from './language.ts'
import { connect, me, outage } from './live.ts'
import { go, path } from './router.tsx'
import { Sidebar, TopBar } from './sidebar.tsx'
import { Toast } from './ui/toast.tsx'

/** Loaded on demand, which keeps the chat page small. */
const PAGES: Record<string, () => Promise<{ Page: ComponentType }>> = {
  settings: () => import('./settings/page.tsx'),
  dashboard: () => import('./dashboard/page.tsx'),
}

/** A browser does not ask twice for a script that failed, so only a fresh page can try again. */
const NotLoaded = () => (
  <main>
    <TopBar />
    <div class="greeting">
      <h1>{t('app.pageFailed')}</h1>
      <button type="button" class="primary" disabled={!!outage.value} onClick={() => location.reload()}>
        {t('common.tryAgain')}
      </button>
    </div>
  </main>
)

function LatePage({ load }: { load: () => Promise<{ Page: ComponentType }> }) {
  const [{ Page }, setLoaded] = useState<{ Page?: ComponentType }>({})
  useEffect(() => void load().then(setLoaded, () => setLoaded({ Page: NotLoaded })), [])
  return Page ? <Page /> : null
}

function Away() {
  useEffect(() => go('/', 'replaceState'), [])
  return null
}

function Screen() {
  const [, section = ''] = path.value.split('/')
  if (section === 'join') return <JoinPage />
  if (signedOut.value) return <SignedOutPage />
  if (!me.value && !outage.value) return null
  if (!me.value)
    return (
      <Splash title={t('app.unreachable')}>
        <button type="button" class="primary" onClick={connect}>
          {t('common.tryAgain')}
        </button>
      </Splash>
    )
  if (section === 'dashboard' && !me.value.owner) return <Away />
  const load = Object.hasOwn(PAGES, section) ? PAGES[section] : undefined
  return (
    <div class="shell">
      <Sidebar />
      {load ? <LatePage key={section} load={load} /> : section === 'approvals' ? <ApprovalsPage /> : <ChatPage />}
    </div>
  )
}

export const App = () =>
  speaking.value && (
    <>
      <Screen />
      <Toast />
    </>
  )
