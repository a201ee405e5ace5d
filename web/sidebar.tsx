import { signal } from '@preact/signals'
import type { ComponentChildren } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import type { ConversationInfo } from '../shared/api/conversations.ts'
import { CONVERSATIONS, listVersion } from './chat/store.ts'
import { Link } from './router.tsx'
import { me } from './session.ts'
import { Icon, IconButton } from './ui/icon.tsx'
import { useApi } from './ui/loading.ts'

const TYPING_MS = 200

/** Only matters on a narrow screen, where the sidebar is a drawer. */
const isOpen = signal(false)
const close = () => {
  isOpen.value = false
}

export function TopBar({ title, children }: { title?: string; children?: ComponentChildren }) {
  return (
    <header class="top-bar">
      <IconButton
        icon="menu"
        label="Menu"
        class="menu"
        aria-expanded={isOpen.value}
        onClick={() => (isOpen.value = true)}
      />
      {title && <h1>{title}</h1>}
      {children}
    </header>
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
      {!offset && !value.data.length && <p class="muted">{search ? 'Nothing found.' : 'Your chats will be here.'}</p>}
      {value.data.map(({ id, title }) => (
        <Link key={id} to={`/c/${id}`} onGo={close}>
          <span>{title}</span>
        </Link>
      ))}
      {value.more && showsMore && <Conversations search={search} offset={offset + value.data.length} />}
      {value.more && !showsMore && (
        <button type="button" onClick={() => setShowsMore(true)}>
          Show older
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
        aria-label="Main"
        onKeyDown={({ key }) => key === 'Escape' && close()}
      >
        <Link to="/" onGo={close}>
          <Icon name="plus" /> New chat
        </Link>
        <input
          type="search"
          placeholder="Search chats"
          aria-label="Search chats"
          maxLength={200}
          onInput={({ currentTarget }) => searchSoon(currentTarget.value)}
        />
        <div class="conversations">
          <Conversations search={search} offset={0} />
        </div>
        <Link to="/approvals" onGo={close}>
          <Icon name="check" /> Approvals
        </Link>
        {me.value?.owner && (
          <Link to="/dashboard" onGo={close}>
            <Icon name="chart" /> Dashboard
          </Link>
        )}
        <Link to="/settings" onGo={close}>
          <Icon name="person" /> Settings
        </Link>
      </nav>
      {open && <button type="button" class="scrim" aria-label="Close the menu" onClick={close} />}
    </>
  )
}
