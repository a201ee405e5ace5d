import { type Answer, type Entry, passedOver } from '../../../shared/api/conversations.ts'
import type { Message, Part } from '../../../shared/chat.ts'
import { imagePart, textPart } from '../../../shared/chat.ts'
import type { DocumentText } from '../../../shared/documents.ts'
import { inCode, receiptLine } from '../../../shared/receipt.ts'
import { sourcesLine } from '../../../shared/sources.ts'
import { messagesOfSteps } from '../../../shared/steps.ts'
import { routeLabel } from '../../../shared/wording.ts'

/** Older photos are named but not shown, which keeps a request within the body limit. */
const PHOTOS_SHOWN = 8

export interface AttachedById {
  /** A data URL, or nothing if it is not to be shown. */
  photoOf(id: string): string | undefined
  documentOf(id: string): DocumentText | undefined
}

/**
 * What the model is shown of a conversation.
 * Only `assistant` is shown its steps: another may go to the cloud, and a model without tools would imitate them.
 */
export function messagesOf(entries: Entry[], { photoOf, documentOf }: AttachedById, assistant?: string): Message[] {
  const shown = entries.flatMap((entry) => (entry.role === 'user' ? entry.photos : [])).slice(-PHOTOS_SHOWN)
  return entries.flatMap((entry, position): Message | Message[] => {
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

function writerOf({ model, report }: Answer): string {
  const label = routeLabel(report)
  return label ? `${report?.model ?? model} (${label})` : model
}

export function* markdownOf(
  title: string,
  entries: Entry[],
  photoOf: (id: string) => string | undefined,
): Generator<string> {
  yield `# ${title}\n`
  for (const entry of entries) {
    const from = entry.role === 'user' ? 'You' : writerOf(entry)
    yield `\n## ${from}\n\n${entry.text}\n`
    const notes =
      entry.role === 'user'
        ? (entry.documents ?? []).map(({ name }) => `Attached: ${inCode(name)}`)
        : [receiptLine(entry.report ?? {}), sourcesLine(entry.report ?? {})]
    for (const note of notes) if (note) yield `\n> ${note}\n`
    if (entry.role === 'user') for (const id of entry.photos) yield `\n![Photo](${photoOf(id)})\n`
  }
}
