// What is attached to the message that is being written.
import { useEffect, useState } from 'preact/hooks'
import { type Attachment, MAX_ATTACHED_BYTES, MAX_ATTACHMENTS } from '../../shared/attachments.ts'
import { sizeLabel, unreadPagesNote } from '../../shared/wording.ts'
import { api } from '../api.ts'
import { Icon, IconButton } from '../ui/icon.tsx'
import { shrunk } from './photos.ts'
import { model } from './store.ts'

const MAX_PHOTOS = 4

/** It is being read until it has one of the three. */
interface Item {
  file: File
  photo?: string
  document?: Attachment
  error?: string
}

const isPhoto = ({ type }: File) => type.startsWith('image/')

/** `before` are the files that are attached already. */
async function read(file: File, before: File[]): Promise<Partial<Item>> {
  const alike = before.filter((each) => isPhoto(each) === isPhoto(file)).length
  if (isPhoto(file)) {
    if (!model.value?.vision) throw new Error("This model can't see photos.")
    if (alike >= MAX_PHOTOS) throw new Error(`Send at most ${MAX_PHOTOS} photos at a time.`)
    return { photo: await shrunk(file) }
  }
  if (alike >= MAX_ATTACHMENTS) throw new Error(`Send at most ${MAX_ATTACHMENTS} documents at a time.`)
  if (file.size > MAX_ATTACHED_BYTES)
    throw new Error(`${file.name}: It is larger than ${sizeLabel(MAX_ATTACHED_BYTES)}.`)
  return {
    document: await api<Attachment>('POST', `/app/api/documents?${new URLSearchParams({ name: file.name })}`, file),
  }
}

export function useAttachments() {
  const [items, setItems] = useState<Item[]>([])

  function add(files: File[]): void {
    const before = items.flatMap(({ file, error }) => (error ? [] : file))
    setItems((now) => [...now, ...files.map((file) => ({ file }))])
    for (const [index, file] of files.entries())
      void read(file, [...before, ...files.slice(0, index)])
        .catch(({ message }: Error) => ({ error: message }))
        .then((result) => setItems((now) => now.map((each) => (each.file === file ? { file, ...result } : each))))
  }

  // A file that is dropped beside the box would otherwise take the page's place.
  useEffect(() => {
    function onDrag(event: DragEvent) {
      if (!event.dataTransfer?.types.includes('Files')) return
      event.preventDefault()
      if (event.type === 'drop') add([...event.dataTransfer.files])
    }
    const leaving = new AbortController()
    for (const type of ['dragover', 'drop'] as const) addEventListener(type, onDrag, { signal: leaving.signal })
    return () => leaving.abort()
  }, [items])

  return {
    items,
    photos: items.flatMap(({ photo }) => photo ?? []),
    documents: items.flatMap(({ document }) => document ?? []),
    /** A message must not leave without a file that its writer takes to be attached. */
    areReady: items.every(({ photo, document }) => photo ?? document),
    add,
    remove: (gone: Item[]) => setItems((now) => now.filter((each) => !gone.includes(each))),
  }
}

export const DocumentName = ({ name }: { name: string }) => (
  <span class="document">
    <Icon name="document" /> {name}
  </span>
)

export function AttachedItems({ items, remove }: ReturnType<typeof useAttachments>) {
  if (!items.length) return null
  return (
    <div class="attached" aria-live="polite">
      {items.map((item, index) => {
        const { file, photo, document, error } = item
        const note = document ? unreadPagesNote(document) : !photo && !error && 'Reading…'
        return (
          <span key={index}>
            {photo ? (
              <img src={photo} alt="To be sent" />
            ) : error ? (
              <span class="error">{error}</span>
            ) : (
              <DocumentName name={file.name} />
            )}
            {note && <span class="muted">{note}</span>}
            <IconButton
              icon="close"
              label={photo ? 'Remove the photo' : `Remove ${file.name}`}
              onClick={() => remove([item])}
            />
          </span>
        )
      })}
    </div>
  )
}
