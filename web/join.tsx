import type { ComponentChildren } from 'preact'
import { api } from './api.ts'
import { chosenLanguage, t } from './language.ts'
import { me } from './live.ts'
import { go } from './router.tsx'
import { Form } from './ui/form.tsx'
import { LanguagePicker } from './ui/language-picker.tsx'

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

/** A language that was picked on this very page is the newcomer's. One from before may be somebody else's. */
let picked: typeof chosenLanguage.value | undefined

const Language = () => (
  <LanguagePicker
    onPick={(language) => {
      picked = language
      chosenLanguage.value = language
    }}
  />
)

async function join(link: string, then: string): Promise<void> {
  const device = DEVICES.find((name) => navigator.userAgent.includes(name)) ?? t('join.browser')
  await api('POST', '/app/api/join', { token: link.trim().split('#').at(-1), device, language: picked })
  // A fresh page, so that nothing of whoever was signed in before stays on it.
  history.replaceState(null, '', then)
  location.reload()
}

/** It waits for a tap, since some messengers run a page's script to preview it. */
export function JoinPage() {
  const name = me.value?.name
  return (
    <Splash title={t('join.welcome')}>
      <p>{name ? t('join.already', { name }) : t('join.invited')}</p>
      {name && (
        <button type="button" class="primary" onClick={() => go('/', 'replaceState')}>
          {t('join.goOn', { name })}
        </button>
      )}
      <Form submit={t(name ? 'join.instead' : 'join.start')} quiet={!!name} onSubmit={() => join(location.hash, '/')} />
      <Language />
    </Splash>
  )
}

export function SignedOutPage() {
  return (
    <Splash title={t('join.needed')}>
      <p>{t('join.howToGet')}</p>
      <Form submit={t('join.signIn')} onSubmit={({ link = '' }) => join(link, location.pathname)}>
        <label>
          {t('join.link')}
          <input name="link" required autocomplete="off" />
        </label>
      </Form>
      <p class="muted">{t('join.forOwners', { command: 'hearthgate invite' })}</p>
      <Language />
    </Splash>
  )
}
