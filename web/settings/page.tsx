import { useState } from 'preact/hooks'
import type { Invitation } from '../../shared/api/people.ts'
import { api } from '../api.ts'
import { model } from '../chat/state/model.ts'
import { t } from '../language.ts'
import { me } from '../live.ts'
import { CodeBlock } from '../markdown/code.tsx'
import { TopBar } from '../sidebar.tsx'
import { CloudNoticeTick, Credentials } from '../ui/credentials.tsx'
import { NameForm } from '../ui/form.tsx'
import { OpenLink } from '../ui/open-link.tsx'
import { asKey, asLink, type Secret, SecretDialog } from '../ui/secret.tsx'
import { reporting } from '../ui/toast.tsx'
import { appSettings } from './apps.ts'
import { Preferences } from './preferences.tsx'

const CREDENTIALS = '/app/api/credentials'

export function Page() {
  const [secret, setSecret] = useState<Secret>()
  const [newKey, setNewKey] = useState<{ id: string; key: string }>()
  if (!me.value) return null
  const {
    name,
    credentials,
    deviceId,
    today,
    tokensPerDay,
    cloudTokensPerDay,
    mayGoTo,
    address,
    offered,
    invitedUntil,
  } = me.value
  const key = newKey && credentials.some(({ id }) => id === newKey.id) ? newKey.key : 'YOUR_KEY'
  const embedders = offered.filter(({ embed }) => embed)
  const embedder = embedders.find(({ chat }) => !chat) ?? embedders[0]
  const addDevice = reporting(async () =>
    setSecret(asLink(t('settings.addDevice'), await api<Invitation>('POST', '/app/api/invitations'))),
  )
  async function addKey(name: string, data: FormData) {
    const made = await api<{ id: string; key: string }>('POST', '/app/api/keys', {
      name,
      cloudNotice: data.has('cloudNotice'),
    })
    setSecret(asKey(name, made.key))
    setNewKey(made)
  }
  return (
    <main>
      <TopBar title={t('nav.settings')} />
      <div class="page">
        <section class="card">
          <h2>{name}</h2>
          <p>
            {tokensPerDay === null
              ? t('settings.used', { used: today.tokens })
              : t('settings.usedOf', { used: today.tokens, limit: tokensPerDay })}{' '}
            {mayGoTo.length
              ? t('settings.cloudUsed', {
                  used: today.cloudTokens,
                  limit: cloudTokensPerDay,
                  provider: t.list(mayGoTo),
                })
              : t('settings.noCloud')}
          </p>
          <p class="muted">
            {t('chat.private')} {t('settings.whoHolds')}
          </p>
        </section>
        <Preferences me={me.value} />
        <section class="card">
          <h2>{t('settings.devices')}</h2>
          <Credentials
            credentials={credentials.filter(({ kind }) => kind === 'device')}
            thisDevice={deviceId}
            path={CREDENTIALS}
          />
          <OpenLink until={invitedUntil} path="/app/api/invitations" />
          <button type="button" onClick={addDevice}>
            {t('settings.addDevice')}
          </button>
        </section>
        <section class="card">
          <h2>{t('settings.keys')}</h2>
          <Credentials credentials={credentials.filter(({ kind }) => kind === 'key')} path={CREDENTIALS} />
          <NameForm label={t('keys.purpose')} submit={t('keys.make')} onSubmit={addKey}>
            <CloudNoticeTick />
          </NameForm>
        </section>
        <section class="card">
          <h2>{t('settings.toPaste')}</h2>
          <p class="muted">{model.value ? t('settings.forModel', { model: model.value.name }) : t('goes.noModel')}</p>
          {(model.value ? appSettings(address, key, model.value, embedder?.name) : []).map(({ name, tested, text }) => (
            <details key={name} class="step">
              <summary>
                {name} <span class="badge">{t(tested ? 'badge.tested' : 'badge.untested')}</span>
              </summary>
              <CodeBlock text={text} />
            </details>
          ))}
        </section>
      </div>
      <SecretDialog secret={secret} onClose={() => setSecret(undefined)} />
    </main>
  )
}
