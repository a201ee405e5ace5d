import type { ComponentChildren } from 'preact'
import { api } from './api.ts'
import { go } from './router.tsx'
import { me, refreshMe } from './session.ts'
import { Form } from './ui/form.tsx'

const DEVICES = ['iPhone', 'iPad', 'Android', 'Mac', 'Windows', 'Linux']

export function Splash({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <main class="splash">
      <img src="/icon.svg" alt="" />
      <h1>{title}</h1>
      {children}
    </main>
  )
}

async function join(link: string, then: string): Promise<void> {
  const device = DEVICES.find((name) => navigator.userAgent.includes(name))
  await api('POST', '/app/api/join', { token: link.trim().split('#').at(-1), device })
  // A fresh page, so that nothing of whoever was signed in before stays on it.
  if (me.value) return location.replace(then)
  await refreshMe()
  go(then, 'replaceState')
}

/** It waits for a tap, since some messengers run a page's script to preview it. */
export function JoinPage() {
  return (
    <Splash title="Welcome">
      <p>
        {me.value
          ? `This browser is already signed in as ${me.value.name}.`
          : 'You are invited to chat with the AI at home. You need no password.'}
      </p>
      {me.value && (
        <button type="button" class="primary" onClick={() => go('/', 'replaceState')}>
          Go on as {me.value.name}
        </button>
      )}
      <Form
        submit={me.value ? 'Sign in with this link instead' : 'Start chatting'}
        quiet={Boolean(me.value)}
        onSubmit={() => join(location.hash, '/')}
      />
    </Splash>
  )
}

export function SignedOutPage() {
  return (
    <Splash title="You need an invitation">
      <p>
        Ask whoever runs this hearthgate for a link. If you are signed in elsewhere, choose “Add a device” in Settings
        there.
      </p>
      <Form submit="Sign in" onSubmit={({ link = '' }) => join(link, location.pathname)}>
        <label>
          Invitation link
          <input name="link" required autocomplete="off" />
        </label>
      </Form>
      <p class="muted">
        Owners get a link from <code>hearthgate invite</code>.
      </p>
    </Splash>
  )
}
