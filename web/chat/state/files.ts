// The photos and documents of drafts. They are too large to be stored with the drafts' text.
import { effect, signal } from '@preact/signals'
import { del, get, keys, set } from 'idb-keyval'
import { MAX_PHOTOS } from '../../../shared/api/conversations.ts'
import { type Attachment, MAX_ATTACHED_BYTES, MAX_ATTACHMENTS } from '../../../shared/attachments.ts'
import { sizeLabel } from '../../../shared/bytes.ts'
import type { Problem } from '../../../shared/faults.ts'
import { api, randomId, Trouble, toTrouble } from '../../api.ts'
import { shrunk } from '../photos.ts'
import { changeDraft, type DraftFile, draftOf, drafts } from './drafts.ts'

/** Home reads one file at a time, and may take a minute for each. */
const READING_MS = 5 * 60_000

/** A file is being read while it has none of the three. */
export interface Content {
  photo?: string
  document?: Attachment
  problem?: Problem
}

/** By the file's id. */
export const contents = signal<Record<string, Content>>({})

function note(id: string, content: Content): void {
  if (id in contents.peek()) contents.value = { ...contents.peek(), [id]: content }
}

async function read(file: File, isPhoto: boolean, before: number, vision: boolean): Promise<Content> {
  if (isPhoto) {
    if (!vision) throw new Trouble({ code: 'no_vision' })
    if (before >= MAX_PHOTOS) throw new Trouble({ code: 'too_many_photos', values: { count: MAX_PHOTOS } })
    return { photo: await shrunk(file) }
  }
  if (before >= MAX_ATTACHMENTS) throw new Trouble({ code: 'too_many_documents', values: { count: MAX_ATTACHMENTS } })
  if (file.size > MAX_ATTACHED_BYTES)
    throw new Trouble({ code: 'file_too_large', values: { size: sizeLabel(MAX_ATTACHED_BYTES) } })
  const path = `/app/api/documents?${new URLSearchParams({ name: file.name })}`
  return { document: await api<Attachment>('POST', path, file, READING_MS) }
}

export function addFiles(key: string, files: File[], vision: boolean): void {
  for (const file of files) {
    const added: DraftFile = { id: randomId(), name: file.name, isPhoto: file.type.startsWith('image/') }
    const earlier = draftOf(key).files
    const alike = earlier.filter(({ id, isPhoto }) => isPhoto === added.isPhoto && !contents.value[id]?.problem)
    contents.value = { ...contents.value, [added.id]: {} }
    changeDraft(key, { files: [...earlier, added] })
    void read(file, added.isPhoto, alike.length, vision)
      .catch((error) => ({ problem: toTrouble(error).problem }))
      .then(async (content) => {
        // Without storage it is still there until the page is closed.
        if (added.id in contents.value) await keep(added.id, content).catch(() => {})
        note(added.id, content)
      })
  }
}

const keep = async (id: string, content: Content) => set(id, content)

export const removeFile = (key: string, gone: string) =>
  changeDraft(key, { files: draftOf(key).files.filter(({ id }) => id !== gone) })

/** Brings back what a draft had before the page was loaded. */
export async function restore({ id }: DraftFile): Promise<void> {
  if (id in contents.peek()) return
  contents.value = { ...contents.peek(), [id]: {} }
  const lost: Content = { problem: { code: 'file_lost' } }
  try {
    note(id, (await get<Content>(id)) ?? lost)
  } catch {
    note(id, lost)
  }
}

const wantedIds = () => Object.values(drafts.value.byChat).flatMap(({ files }) => files.map(({ id }) => id))

async function deleteUnwanted(): Promise<void> {
  for (const id of await keys<string>()) if (!wantedIds().includes(id)) await del(id)
  contents.value = Object.fromEntries(Object.entries(contents.value).filter(([id]) => wantedIds().includes(id)))
}

let lastWanted: string | undefined
effect(() => {
  const wanted = wantedIds().join()
  if (wanted !== lastWanted) deleteUnwanted().catch(() => {})
  lastWanted = wanted
})
