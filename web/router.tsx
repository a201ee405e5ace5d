import { signal } from '@preact/signals'
import type { ComponentChildren } from 'preact'

export const path = signal(location.pathname)

addEventListener('popstate', () => {
  path.value = location.pathname
})

export function go(to: string, how: 'pushState' | 'replaceState' = 'pushState'): void {
  history[how](null, '', to)
  path.value = location.pathname
}

export function Link({
  to,
  children,
  onGo,
  ...rest
}: {
  to: string
  class?: string
  children: ComponentChildren
  onGo?(): void
}) {
  function follow(event: MouseEvent) {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return
    event.preventDefault()
    go(to)
    onGo?.()
  }
  return (
    <a href={to} onClick={follow} aria-current={path.value === to ? 'page' : undefined} {...rest}>
      {children}
    </a>
  )
}
