import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { IconButton } from '../ui/icon.tsx'
import { reporting } from '../ui/toast.tsx'
import { AttachedItems, useAttachments } from './attachments.tsx'
import { usePreparing } from './prepare.ts'
import { entries, isWriting, model, stop, submit } from './store.ts'

/** Safari ends a composition before its Enter arrives, and marks that Enter only by this code. */
const COMPOSING = 229

export function Composer({ isReady }: { isReady: boolean }) {
  const [text, setText] = useState('')
  const attachments = useAttachments()
  const { items, photos, documents } = attachments
  const [sending, setSending] = useState(false)
  const box = useRef<HTMLTextAreaElement>(null)
  const picker = useRef<HTMLInputElement>(null)
  const hasMessage = attachments.areReady && (text.trim() !== '' || items.length > 0)
  const canSend = isReady && model.value && !sending && !isWriting.value && hasMessage

  usePreparing(text, documents, isReady && !sending)
  useLayoutEffect(() => {
    if (!box.current) return
    box.current.style.height = 'auto'
    box.current.style.height = `${box.current.scrollHeight}px`
  }, [text])

  async function send() {
    if (!canSend) return
    setSending(true)
    // What was typed stays until the gateway has it.
    if (
      await reporting(submit)({ action: 'ask', position: entries.value.length, text: text.trim(), photos, documents })
    ) {
      setText((now) => (now.startsWith(text) ? now.slice(text.length) : now))
      attachments.remove(items)
    }
    setSending(false)
  }

  function onKeyDown(event: KeyboardEvent) {
    // On a phone, Enter is the only way to start a new line.
    const sends = event.key === 'Enter' && !event.shiftKey && matchMedia('(pointer: fine)').matches
    if (!sends || event.isComposing || event.keyCode === COMPOSING) return
    event.preventDefault()
    void send()
  }

  function onPaste({ clipboardData }: ClipboardEvent) {
    if (clipboardData?.files.length && !clipboardData.getData('text')) attachments.add([...clipboardData.files])
  }

  return (
    <div class="composer">
      <AttachedItems {...attachments} />
      <IconButton
        icon="attach"
        label={model.value?.vision ? 'Add a document or a photo' : 'Add a document'}
        onClick={() => picker.current?.click()}
      />
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ currentTarget }) => {
          attachments.add([...(currentTarget.files ?? [])])
          currentTarget.value = ''
        }}
      />
      <textarea
        ref={box}
        rows={1}
        dir="auto"
        placeholder="Ask anything"
        aria-label="Message"
        value={text}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
      />
      {isWriting.value ? (
        <IconButton icon="stop" label="Stop" class="primary" onClick={reporting(stop)} />
      ) : (
        <IconButton icon="send" label="Send" class="primary" disabled={!canSend} onClick={send} />
      )}
    </div>
  )
}
