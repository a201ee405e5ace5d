// What is attached to the message that is being written.
import { useEffect } from 'preact/hooks'
import { pagesListed } from '../../shared/sources.ts'
import { problemText, t } from '../language.ts'
import { Icon, IconButton } from '../ui/icon.tsx'
import { chatKey, draft } from './state/conversation.ts'
import type { DraftFile } from './state/drafts.ts'
import { addFiles, contents, removeFile, restore } from './state/files.ts'
import { model } from './state/model.ts'

export const attach = (files: FileList | null) =>
  addFiles(chatKey.value, [...(files ?? [])], model.value?.vision === true)

/** A file that is dropped beside the box would otherwise take the page's place. */
export function useDroppedFiles(): void {
  useEffect(() => {
    function onDrag(event: DragEvent) {
      if (!event.dataTransfer?.types.includes('Files')) return
      event.preventDefault()
      if (event.type === 'drop') attach(event.dataTransfer.files)
    }
    const leaving = new AbortController()
    for (const type of ['dragover', 'drop'] as const) addEventListener(type, onDrag, { signal: leaving.signal })
    return () => leaving.abort()
  }, [])
}

export const DocumentName = ({ name }: { name: string }) => (
  <span class="document">
    <Icon name="document" /> {name}
  </span>
)

function AttachedFile({ file }: { file: DraftFile }) {
  const { photo, document, problem } = contents.value[file.id] ?? {}
  const pages = document?.unreadPages ?? []
  useEffect(() => void restore(file), [])
  return (
    <span>
      {photo && <img src={photo} alt={t('attached.photo')} />}
      {problem && <span class="error">{t('attached.refused', { name: file.name, why: problemText(problem) })}</span>}
      {!photo && !problem && <DocumentName name={file.name} />}
      {!photo && !problem && !document && <span class="muted">{t('attached.reading')}</span>}
      {pages.length > 0 && (
        <span class="muted">{t('attached.unreadPages', { count: pages.length, pages: pagesListed(pages) })}</span>
      )}
      <IconButton
        icon="close"
        label={photo ? t('attached.removePhoto') : t('common.removeNamed', { name: file.name })}
        onClick={() => removeFile(chatKey.value, file.id)}
      />
    </span>
  )
}

export const AttachedFiles = () =>
  draft.value.files.length > 0 && (
    <div class="attached" aria-live="polite">
      {draft.value.files.map((file) => (
        <AttachedFile key={file.id} file={file} />
      ))}
    </div>
  )
