import { type Entry, passedOver, type Submission } from '../../../shared/api/conversations.ts'
import { imagePart, type Message, newId, type Part, textPart } from '../../../shared/chat.ts'
import type { DocumentText } from '../../../shared/documents.ts'
import { messagesOfSteps } from '../../../shared/steps.ts'
import type { Conversations } from '../../state/conversations.ts'
import type { User } from '../../state/people.ts'

/** Older photos are named but not shown, which keeps a request within the body limit. */
const PHOTOS_SHOWN = 8

interface AttachedById {
  /** A data URL, or nothing if it is not to be shown. */
  photoOf(id: string): string | undefined
  documentOf(id: string): DocumentText | undefined
}

/** Gives ids to what is newly attached, and finds both that and what the conversation has stored. */
export function attachedTo(
  conversations: Conversations,
  conversationId: string,
  asked: Pick<Submission, 'photos' | 'documents'>,
  vision: boolean,
) {
  const photos = new Map(asked.photos.map((url) => [newId('p_'), url]))
  const named = asked.documents.map(({ name, ...text }) => ({ id: newId('d_'), name, text }))
  const documents = new Map(named.map(({ id, text }) => [id, text]))
  const byId: AttachedById = {
    photoOf: (id) => (vision ? (photos.get(id) ?? conversations.photo(conversationId, id)) : undefined),
    documentOf: (id) => documents.get(id) ?? conversations.document(conversationId, id),
  }
  const ids = {
    photos: [...photos.keys()],
    documents: named.length ? named.map(({ id, name }) => ({ id, name })) : undefined,
  }
  return { ids, byId, fresh: { photos, documents } }
}

/**
 * What the model is shown of a conversation.
 * Only `assistant` is shown its steps: another may go to the cloud, and a model without tools would imitate them.
 */
export function messagesOf(
  { instructions }: User,
  entries: Entry[],
  { photoOf, documentOf }: AttachedById,
  assistant?: string,
): Message[] {
  const shown = entries.flatMap((entry) => (entry.role === 'user' ? entry.photos : [])).slice(-PHOTOS_SHOWN)
  const turns = entries.flatMap((entry, position): Message | Message[] => {
    if (entry.role === 'assistant') {
      const steps = entry.model === assistant ? messagesOfSteps(passedOver(entry).steps, position) : []
      // Many templates want the roles to alternate, so an answer that failed still takes its turn.
      return [...steps, { role: 'assistant', content: entry.text || '(no answer)' }]
    }
    const urls = entry.photos.map((id) => (shown.includes(id) ? photoOf(id) : undefined))
    const text = urls.includes(undefined) ? `[A photo that you can't see]\n${entry.text}` : entry.text
    const images = urls.flatMap((url) => (url ? [imagePart(url)] : []))
    const files = (entry.documents ?? []).map(
      ({ id, name }): Part => ({ type: 'file', file: { filename: name, document: documentOf(id) } }),
    )
    return { role: 'user', content: images.length + files.length ? [...files, textPart(text), ...images] : text }
  })
  return instructions ? [{ role: 'system', content: instructions }, ...turns] : turns
}

/** About what `messagesOf` gave takes in memory. */
export function sizeOf(messages: Message[]): number {
  const parts = messages.flatMap(({ content }) => (Array.isArray(content) ? content : [textPart(content ?? '')]))
  function lengthOf(part: Part): number {
    if (part.type === 'file') return part.file.document?.sections.reduce((sum, { text }) => sum + text.length, 0) ?? 0
    return part.type === 'text' ? part.text.length : part.image_url.url.length
  }
  return parts.reduce((sum, part) => sum + lengthOf(part), 0)
}
