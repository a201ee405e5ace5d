import { useState } from 'preact/hooks'
import type { Question } from '../../shared/api/conversations.ts'
import { Dialog } from '../ui/dialog.tsx'
import { Form } from '../ui/form.tsx'
import { IconButton } from '../ui/icon.tsx'
import { DocumentName } from './attachments.tsx'
import { CONVERSATIONS, conversation, isWriting, submit } from './store.ts'

export function QuestionView({
  question: { text, photos, documents = [] },
  position,
}: {
  question: Question
  position: number
}) {
  const [editing, setEditing] = useState(false)
  const close = () => setEditing(false)
  return (
    <article class="question" aria-label="You">
      <IconButton icon="edit" label="Edit" disabled={isWriting.value} onClick={() => setEditing(true)} />
      <div class="bubble" dir="auto">
        {photos.map((id) => (
          <img
            key={id}
            src={`${CONVERSATIONS}/${conversation.value?.id}/photos/${id}`}
            alt="What you attached"
            loading="lazy"
          />
        ))}
        {documents.map(({ id, name }) => (
          <DocumentName key={id} name={name} />
        ))}
        {text}
      </div>
      {editing && (
        <Dialog title="Edit your message" onClose={close}>
          <Form submit="Send" onSubmit={({ text }) => submit({ action: 'edit', position, text }).then(close)}>
            <textarea
              name="text"
              rows={5}
              required={!photos.length && !documents.length}
              aria-label="Your message"
              defaultValue={text}
            />
            <p class="muted">Everything after this message will be replaced.</p>
          </Form>
        </Dialog>
      )}
    </article>
  )
}
