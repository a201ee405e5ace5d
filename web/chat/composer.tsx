import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { t } from '../language.ts'
import { IconButton } from '../ui/icon.tsx'
import { useSettled } from '../ui/settled.ts'
import { AttachedFiles, attach, useDroppedFiles } from './attachments.tsx'
import { usePreparing } from './prepare.ts'
import { mayChange, noticing, stop, submit } from './state/changes.ts'
import { draft, entries, isWriting } from './state/conversation.ts'
import { contents } from './state/files.ts'
import { model, typeText } from './state/model.ts'

/** Safari ends a composition before its Enter arrives, and marks that Enter only by this code. */
const COMPOSING = 229

export function Composer() {
  const { text, files } = draft.value
  const attached = files.map(({ id }) => contents.value[id] ?? {})
  const box = useRef<HTMLTextAreaElement>(null)
  const picker = useRef<HTMLInputElement>(null)
  const [taps, setTaps] = useState(0)
  const isSettled = useSettled(taps, 0)
  // A message must not leave without a file that its writer takes to be attached.
  const hasMessage = attached.every(({ photo, document }) => photo ?? document) && (!!text.trim() || files.length > 0)
  const canSend = mayChange.value && !!model.value && hasMessage

  useDroppedFiles()
  usePreparing(
    text,
    attached.flatMap(({ document }) => document ?? []),
  )
  useLayoutEffect(() => {
    if (!box.current) return
    box.current.style.height = 'auto'
    box.current.style.height = `${box.current.scrollHeight}px`
  }, [text])

  function send() {
    if (canSend) noticing(() => submit({ action: 'ask', position: entries.value.length, text }))
  }

  /** Send and Stop take turns in one place. */
  function onTap() {
    setTaps(taps + 1)
    if (isWriting.value) noticing(stop)
    else send()
  }

  function onKeyDown(event: KeyboardEvent) {
    // On a phone, Enter is the only way to start a new line.
    const sends = event.key === 'Enter' && !event.shiftKey && matchMedia('(pointer: fine)').matches
    if (!sends || event.isComposing || event.keyCode === COMPOSING) return
    event.preventDefault()
    send()
  }

  function onPaste({ clipboardData }: ClipboardEvent) {
    if (clipboardData?.files.length && !clipboardData.getData('text')) attach(clipboardData.files)
  }

  return (
    <div class="composer">
      <AttachedFiles />
      <IconButton
        icon="attach"
        label={t(model.value?.vision ? 'composer.addFileOrPhoto' : 'composer.addFile')}
        onClick={() => picker.current?.click()}
      />
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ currentTarget }) => {
          attach(currentTarget.files)
          currentTarget.value = ''
        }}
      />
      <textarea
        ref={box}
        rows={1}
        dir="auto"
        placeholder={t('composer.placeholder')}
        aria-label={t('composer.label')}
        value={text}
        onInput={({ currentTarget }) => typeText(currentTarget.value)}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
      />
      <IconButton
        icon={isWriting.value ? 'stop' : 'send'}
        label={t(isWriting.value ? 'composer.stop' : 'composer.send')}
        class="primary"
        disabled={!isSettled || !(isWriting.value || canSend)}
        onClick={onTap}
      />
    </div>
  )
}
