import { useEffect, useState } from 'preact/hooks'
import { me } from '../session.ts'
import { TopBar } from '../sidebar.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Form } from '../ui/form.tsx'
import { IconButton } from '../ui/icon.tsx'
import { reporting } from '../ui/toast.tsx'
import { Composer } from './composer.tsx'
import { ModelPicker } from './picker.tsx'
import {
  CONVERSATIONS,
  conversation,
  homeOnly,
  isSavingHomeOnly,
  model,
  open,
  provider,
  remove,
  rename,
  setHomeOnly,
} from './store.ts'
import { Thread } from './thread.tsx'

function Options({ id, title }: { id: string; title: string }) {
  const [shown, setShown] = useState(false)
  const close = () => setShown(false)
  return (
    <>
      <IconButton icon="more" label="Rename, export or delete" onClick={() => setShown(true)} />
      {shown && (
        <Dialog title="This chat" onClose={close}>
          <Form inline submit="Rename" onSubmit={({ title = '' }) => rename(id, title).then(close)}>
            <input name="title" required maxLength={200} aria-label="Title" defaultValue={title} />
          </Form>
          <div class="row">
            <a class="button" href={`${CONVERSATIONS}/${id}/export`} download>
              Export
            </a>
            <button
              type="button"
              class="danger"
              onClick={() => confirm('Delete this chat for good?') && reporting(remove)()}
            >
              Delete
            </button>
          </div>
        </Dialog>
      )}
    </>
  )
}

/** Says, before anything is sent, where it may go. */
function whereItGoes(): string {
  const mayGoTo = provider.value
  if (isSavingHomeOnly.value) return 'Saving Home only… Until then, a message that was already sent may still leave.'
  if (!model.value) return 'No home computer has offered a model yet.'
  if (!model.value.online)
    return mayGoTo
      ? `Home is offline, so ${mayGoTo} will answer.`
      : 'Home is offline, so there will be no answer for now.'
  return mayGoTo ? `If home is slow, ${mayGoTo} may answer.` : 'Only the computer at home answers.'
}

export function ChatPage({ id }: { id?: string }) {
  const shown = conversation.value?.id === id ? conversation.value : undefined
  useEffect(() => {
    if (!id || id !== conversation.value?.id) void open(id)
  }, [id])
  return (
    <main>
      <TopBar>
        <ModelPicker />
        {me.value?.provider && (
          <label class="switch">
            <input
              type="checkbox"
              role="switch"
              aria-checked={homeOnly.value}
              checked={homeOnly.value}
              onChange={({ currentTarget }) =>
                reporting(setHomeOnly)(currentTarget.checked).then(() => (currentTarget.checked = homeOnly.value))
              }
            />
            Home only
          </label>
        )}
        {shown && <Options id={shown.id} title={shown.title} />}
      </TopBar>
      {shown ? (
        <Thread key={shown.id} />
      ) : (
        <div class="greeting">
          {!id && (
            <>
              <img src="/icon.svg" alt="" />
              <h1>Hello, {me.value?.name}</h1>
              <p class="muted">Other members can't see your chats.</p>
            </>
          )}
        </div>
      )}
      <Composer isReady={!id || Boolean(shown)} />
      <p class="footnote">{whereItGoes()}</p>
    </main>
  )
}
