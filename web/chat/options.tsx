import { useState } from 'preact/hooks'
import type { ConversationInfo } from '../../shared/api/conversations.ts'
import { t } from '../language.ts'
import { Dialog } from '../ui/dialog.tsx'
import { Form } from '../ui/form.tsx'
import { IconButton } from '../ui/icon.tsx'
import { download } from './export.ts'
import { noticing, remove, rename } from './state/changes.ts'
import { CONVERSATIONS, entries } from './state/conversation.ts'

export function Options({ conversation: { id, title } }: { conversation: ConversationInfo }) {
  const [shown, setShown] = useState(false)
  const close = () => setShown(false)
  function act(action: () => Promise<unknown>) {
    close()
    noticing(action)
  }
  const exported = () => download(title || t('chat.untitled'), entries.value, `${CONVERSATIONS}/${id}`)
  return (
    <>
      <IconButton icon="more" label={t('options.open')} onClick={() => setShown(true)} />
      {shown && (
        <Dialog title={t('options.title')} onClose={close}>
          <Form inline submit={t('options.rename')} onSubmit={({ title = '' }) => rename(title).then(close)}>
            <input name="title" required maxLength={200} aria-label={t('options.name')} defaultValue={title} />
          </Form>
          <div class="row">
            <button type="button" onClick={() => act(exported)}>
              {t('options.export')}
            </button>
            <button type="button" class="danger" onClick={() => confirm(t('options.confirmDelete')) && act(remove)}>
              {t('options.delete')}
            </button>
          </div>
        </Dialog>
      )}
    </>
  )
}
