import { useState } from 'preact/hooks'
import type { EntryView, ProviderTrial } from '../../../shared/api/settings.ts'
import { api } from '../../api.ts'
import { t } from '../../language.ts'
import { Dialog } from '../../ui/dialog.tsx'
import { Form } from '../../ui/form.tsx'
import { reporting } from '../../ui/toast.tsx'
import { Entries, type SectionProps } from './entries.tsx'
import { PROVIDERS, type ProviderValue } from './provider-form.tsx'

/** A trial is three requests, each of which may take half a minute. */
const TRIAL_MS = 100_000

const pathOf = ({ name }: EntryView, action: string) => `/admin/api/providers/${encodeURIComponent(name)}/${action}`

function Trial({ entry }: { entry: EntryView }) {
  const [trials, setTrials] = useState<ProviderTrial[] | 'running'>()
  async function run() {
    setTrials('running')
    try {
      setTrials((await api<{ data: ProviderTrial[] }>('POST', pathOf(entry, 'test'), {}, TRIAL_MS)).data)
    } catch (error) {
      setTrials(undefined)
      throw error
    }
  }
  return (
    <>
      <p class="muted">{t('provider.aboutTest')}</p>
      <Form quiet submit={t(trials === 'running' ? 'provider.testing' : 'provider.test')} onSubmit={run} />
      <div role="status">
        {Array.isArray(trials) &&
          trials.map(({ model, troubles: { hello, fields, tools } }) => {
            const why = hello ?? tools ?? fields
            return (
              <p key={model} class={why ? 'error' : undefined}>
                {why
                  ? t(hello ? 'provider.failed' : 'provider.partly', { model, why })
                  : t('provider.works', { model })}
              </p>
            )
          })}
      </div>
    </>
  )
}

function ProviderActions({ entry, settings, status }: SectionProps & { entry: EntryView }) {
  const { name, enabled, locked, hasSecret } = entry
  // Consent is for the address that was on the screen.
  const [opened, setOpened] = useState<{ to: 'test' | 'turnOn'; baseUrl: string }>()
  const close = () => setOpened(undefined)
  const post = (action: string, body = {}) => settings.after(api('POST', pathOf(entry, action), body))
  const show = (to: 'test' | 'turnOn') => setOpened({ to, baseUrl: (entry.value as ProviderValue).baseUrl })
  const isResting = status.providers?.some(({ provider, isResting }) => provider === name && isResting)
  const state = !hasSecret ? 'noKey' : !enabled ? 'off' : isResting ? 'resting' : 'on'
  const button = (label: 'test' | 'turnOn' | 'turnOff' | 'moveUp', onClick: () => unknown) => (
    <button type="button" aria-label={`${t(`provider.${label}`)}: ${name}`} onClick={onClick}>
      {t(`provider.${label}`)}
    </button>
  )
  return (
    <div class="row">
      <span class={state === 'on' ? 'badge good' : state === 'off' ? 'badge' : 'badge bad'}>
        {t(`provider.state.${state}`)}
      </span>
      {hasSecret && button('test', () => show('test'))}
      {!locked &&
        hasSecret &&
        (enabled ? button('turnOff', () => reporting(post)('off')) : button('turnOn', () => show('turnOn')))}
      {!locked &&
        settings.of('cloud').find((each) => !each.locked) !== entry &&
        button('moveUp', () => reporting(post)('up'))}
      {opened && (
        <Dialog title={name} onClose={close}>
          {opened.to === 'turnOn' && (
            <>
              <p>{t('provider.whatLeaves', { host: new URL(opened.baseUrl).host })}</p>
              <p>{t('provider.whatStays')}</p>
            </>
          )}
          <Trial entry={entry} />
          {opened.to === 'turnOn' && (
            <Form submit={t('provider.agree')} onSubmit={() => post('on', { baseUrl: opened.baseUrl }).then(close)} />
          )}
        </Dialog>
      )}
    </div>
  )
}

export const Providers = (props: SectionProps) => (
  <Entries {...props} kind={PROVIDERS} more={(entry) => <ProviderActions {...props} entry={entry} />} />
)
