import { t } from '../language.ts'
import { me, outage } from '../live.ts'
import { TopBar } from '../sidebar.tsx'
import { Composer } from './composer.tsx'
import { Notices } from './notice.tsx'
import { Options } from './options.tsx'
import { ModelPicker } from './picker.tsx'
import { EditDialog } from './question.tsx'
import { noticing } from './state/changes.ts'
import { chatKey, conversation } from './state/conversation.ts'
import { NEW_CHAT } from './state/drafts.ts'
import { homeOnly, isSavingHomeOnly, providers, setHomeOnly } from './state/home-only.ts'
import { chatModels, model } from './state/model.ts'
import { Thread } from './thread.tsx'

/** Says, before anything is sent, where it may go. */
function whereItGoes(): string {
  const mayLeave = providers.value.length > 0
  const values = { provider: t.list(providers.value, 'disjunction') }
  if (isSavingHomeOnly.value) return t('goes.saving')
  if (!model.value) return chatModels.value.length ? '' : t('goes.noModel')
  if (model.value.provider) return mayLeave ? t('goes.onlyCloud', values) : t('problem.cloud_model_kept_home')
  if (!model.value.online) return t(mayLeave ? 'goes.cloud' : 'goes.nowhere', values)
  return t(mayLeave ? 'goes.homeOrCloud' : 'goes.home', values)
}

const HomeOnlySwitch = () => (
  <label class="switch">
    <input
      type="checkbox"
      role="switch"
      aria-checked={homeOnly.value}
      checked={homeOnly.value}
      onChange={({ currentTarget }) => {
        noticing(() => setHomeOnly(currentTarget.checked))
        currentTarget.checked = homeOnly.value
      }}
    />
    {t('chat.homeOnly')}
  </label>
)

const Greeting = () =>
  chatKey.value === NEW_CHAT ? (
    <div class="greeting">
      <img src="/icon.svg" alt="" />
      <h1>{t('chat.hello', { name: me.value?.name ?? '' })}</h1>
      <p class="muted">{t('chat.private')}</p>
    </div>
  ) : (
    <div class="greeting">
      <p class="muted">{t(outage.value ? 'chat.opensLater' : 'chat.opening')}</p>
    </div>
  )

export function ChatPage() {
  const shown = conversation.value
  return (
    <main>
      <TopBar>
        <ModelPicker />
        {!!me.value?.mayGoTo.length && <HomeOnlySwitch />}
        {shown && <Options key={shown.id} conversation={shown} />}
      </TopBar>
      {shown && <h1 class="unseen">{shown.title || t('chat.untitled')}</h1>}
      {shown ? <Thread key={shown.id} /> : <Greeting />}
      {shown && <EditDialog />}
      <Notices />
      <Composer />
      <p class="footnote">{whereItGoes()}</p>
    </main>
  )
}
