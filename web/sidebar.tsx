import { signal } from '@preact/signals'
import type { ComponentChildren } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import type { ConversationInfo } from '../shared/api/conversations.ts'
import { CONVERSATIONS } from './chat/state/conversation.ts'
import { t } from './language.ts'
import { listVersion, me, outage } from './live.ts'
import { Link } from './router.tsx'
import { Icon, IconButton } from './ui/icon.tsx'
import { useApi } from './ui/loading.ts'
import { troubleText } from './ui/trouble.ts'

const TYPING_MS = 200

/** Only matters on a narrow screen, where the sidebar is a drawer. */
const isOpen = signal(false)
const close = () => {
  isOpen.value = false
}

export function TopBar({ title, children }: { title?: string; children?: ComponentChildren }) {
  const trouble = outage.value
  return (
    <>
      <header class="top-bar">
        <IconButton
          icon="menu"
          label={t('nav.menu')}
          class="menu"
          aria-expanded={isOpen.value}
          onClick={() => (isOpen.value = true)}
        />
        {title && <h1>{title}</h1>}
        {children}
      </header>
      <p class="outage" role="status">
        {trouble && (trouble.isPassing ? t('app.offline') : troubleText(trouble))}
      </p>
    </>
  )
}

function Conversations({ search, offset }: { search: string; offset: number }) {
  const [showsMore, setShowsMore] = useState(false)
  const query = new URLSearchParams({ q: search, offset: String(offset) })
  const { value } = useApi<{ data: ConversationInfo[]; more: boolean }>(`${CONVERSATIONS}?${query}`, {
    version: listVersion.value,
  })
  if (!value) return null
  return (
    <>
      {!offset && !value.data.length && <p class="muted">{t(search ? 'nav.nothingFound' : 'nav.noChats')}</p>}
      {value.data.map(({ id, title }) => (
        <Link key={id} to={`/c/${id}`} onGo={close}>
          <span dir="auto">{title || t('chat.untitled')}</span>
        </Link>
      ))}
      {value.more && showsMore && <Conversations search={search} offset={offset + value.data.length} />}
      {value.more && !showsMore && (
        <button type="button" onClick={() => setShowsMore(true)}>
          {t('nav.showOlder')}
        </button>
      )}
    </>
  )
}

export function Sidebar() {
  const [search, setSearch] = useState('')
  const nav = useRef<HTMLElement>(null)
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined)
  const open = isOpen.value
  useEffect(() => {
    if (!open) return
    nav.current?.querySelector('a')?.focus()
    return () => document.querySelector<HTMLElement>('.menu')?.focus()
  }, [open])
  function searchSoon(text: string) {
    clearTimeout(timer.current)
    timer.current = setTimeout(() => setSearch(text.trim()), TYPING_MS)
  }
  return (
    <>
      <nav
        ref={nav}
        class={open ? 'sidebar open' : 'sidebar'}
        aria-label={t('nav.label')}
        onKeyDown={({ key }) => key === 'Escape' && close()}
      >
        <Link to="/" onGo={close}>
          <Icon name="plus" /> {t('nav.newChat')}
        </Link>
        <input
          type="search"
          placeholder={t('nav.search')}
          aria-label={t('nav.search')}
          maxLength={200}
          onInput={({ currentTarget }) => searchSoon(currentTarget.value)}
        />
        <div class="conversations">
          <Conversations search={search} offset={0} />
        </div>
        <Link to="/approvals" onGo={close}>
          <Icon name="check" /> {t('nav.approvals')}
        </Link>
        {me.value?.owner && (
          <Link to="/dashboard" onGo={close}>
            <Icon name="chart" /> {t('nav.dashboard')}
          </Link>
        )}
        <Link to="/settings" onGo={close}>
          <Icon name="person" /> {t('nav.settings')}
        </Link>
      </nav>
      {open && <button type="button" class="scrim" aria-label={t('nav.closeMenu')} onClick={close} />}
    </>
  )
}
