import type { Question } from '../../shared/api/conversations.ts'
import { Trouble } from '../api.ts'
import { t } from '../language.ts'
import { Dialog } from '../ui/dialog.tsx'
import { Form } from '../ui/form.tsx'
import { IconButton } from '../ui/icon.tsx'
import { DocumentName } from './attachments.tsx'
import { mayChange, submit } from './state/changes.ts'
import { CONVERSATIONS, chatKey, draft, entries } from './state/conversation.ts'
import { changeDraft, type Draft } from './state/drafts.ts'
import { typeText } from './state/model.ts'
import { showNotice } from './state/notice.ts'
import { Versions } from './versions.tsx'

const setEditing = (editing: Draft['editing']) => changeDraft(chatKey.value, { editing })

export function QuestionView({ question, position }: { question: Question; position: number }) {
  const { text, photos, documents = [] } = question
  return (
    <article class="question" aria-label={t('chat.you')}>
      <div class="bubble">
        {photos.map((id) => (
          <img key={id} src={`${CONVERSATIONS}/${chatKey.value}/photos/${id}`} alt={t('chat.photo')} loading="lazy" />
        ))}
        {documents.map(({ id, name }) => (
          <DocumentName key={id} name={name} />
        ))}
        {text}
      </div>
      <footer>
        <Versions entry={question} position={position} />
        <IconButton
          icon="edit"
          label={t('common.edit')}
          disabled={!mayChange.value}
          onClick={() => setEditing({ position, original: text, text })}
        />
      </footer>
    </article>
  )
}

/** What is typed here is part of the draft, so it outlasts a reload, and whatever another device does to the chat. */
export function EditDialog() {
  const { editing } = draft.value
  if (!editing) return null
  const { position, original, text } = editing
  const edited = entries.value[position]
  const hasFiles = edited?.role === 'user' && edited.photos.length + (edited.documents?.length ?? 0) > 0
  const close = () => (text === original || confirm(t('edit.confirmDiscard'))) && setEditing(undefined)
  async function send() {
    if (edited?.text === original) return submit({ action: 'edit', position, text })
    // Another device has put a different question in its place.
    typeText([draft.value.text, text].filter(Boolean).join('\n\n'))
    setEditing(undefined)
    showNotice(chatKey.value, new Trouble({ code: 'changed_elsewhere' }))
  }
  return (
    <Dialog title={t('edit.title')} onClose={close}>
      <Form submit={t('composer.send')} onSubmit={send}>
        <textarea
          rows={5}
          dir="auto"
          required={!hasFiles}
          aria-label={t('edit.label')}
          value={text}
          onInput={({ currentTarget }) => setEditing({ ...editing, text: currentTarget.value })}
        />
        <p class="muted">{t('edit.keeps')}</p>
      </Form>
    </Dialog>
  )
}
