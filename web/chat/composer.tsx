import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { IconButton } from '../ui/icon.tsx'
import { reporting } from '../ui/toast.tsx'
import { shrunk } from './photos.ts'
import { usePreparing } from './prepare.ts'
import { entries, isWriting, model, stop, submit } from './store.ts'

const MAX_PHOTOS = 4
/** Safari ends a composition before its Enter arrives, and marks that Enter only by this code. */
const COMPOSING = 229

export function Composer({ isReady }: { isReady: boolean }) {
  const [text, setText] = useState('')
  const [photos, setPhotos] = useState<string[]>([])
  const [sending, setSending] = useState(false)
  const box = useRef<HTMLTextAreaElement>(null)
  const picker = useRef<HTMLInputElement>(null)
  const canSend = isReady && model.value && !sending && !isWriting.value && (text.trim() !== '' || photos.length > 0)

  usePreparing(text, isReady && !sending)
  useLayoutEffect(() => {
    if (!box.current) return
    box.current.style.height = 'auto'
    box.current.style.height = `${box.current.scrollHeight}px`
  }, [text])

  async function send() {
    if (!canSend) return
    setSending(true)
    // What was typed stays until the gateway has it.
    if (await reporting(submit)({ action: 'ask', position: entries.value.length, text: text.trim(), photos })) {
      setText((now) => (now.startsWith(text) ? now.slice(text.length) : now))
      setPhotos([])
    }
    setSending(false)
  }

  const attach = reporting(async (files: File[]) => {
    if (!model.value?.vision) throw new Error("This model can't see photos.")
    if (photos.length + files.length > MAX_PHOTOS) throw new Error(`Send at most ${MAX_PHOTOS} photos at a time.`)
    const added = await Promise.all(files.map(shrunk))
    setPhotos((now) => [...new Set([...now, ...added])])
  })

  function onKeyDown(event: KeyboardEvent) {
    // On a phone, Enter is the only way to start a new line.
    const sends = event.key === 'Enter' && !event.shiftKey && matchMedia('(pointer: fine)').matches
    if (!sends || event.isComposing || event.keyCode === COMPOSING) return
    event.preventDefault()
    void send()
  }

  function onPaste({ clipboardData }: ClipboardEvent) {
    if (clipboardData?.files.length && !clipboardData.getData('text')) void attach([...clipboardData.files])
  }

  return (
    <div class="composer">
      {photos.length > 0 && (
        <div class="attached">
          {photos.map((url) => (
            <span key={url}>
              <img src={url} alt="To be sent" />
              <IconButton
                icon="close"
                label="Remove the photo"
                onClick={() => setPhotos(photos.filter((each) => each !== url))}
              />
            </span>
          ))}
        </div>
      )}
      {model.value?.vision && <IconButton icon="photo" label="Add a photo" onClick={() => picker.current?.click()} />}
      <input
        ref={picker}
        type="file"
        accept="image/*"
        multiple
        hidden
        onChange={({ currentTarget }) => {
          void attach([...(currentTarget.files ?? [])])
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
