import type { Part } from '../../../../shared/chat.ts'
import { DOCUMENT_ENDINGS, endingOf } from '../../../../shared/documents.ts'

const OFFICE = 'application/vnd.openxmlformats-officedocument'
const ENDINGS = new Map([
  ['application/pdf', 'pdf'],
  [`${OFFICE}.wordprocessingml.document`, 'docx'],
  [`${OFFICE}.spreadsheetml.sheet`, 'xlsx'],
  [`${OFFICE}.presentationml.presentation`, 'pptx'],
  ['text/html', 'html'],
  ['text/csv', 'csv'],
  ['text/markdown', 'md'],
])

/** `content` is a data URL or bare base64. The name gets an ending from the media type if it has none that is known. */
export function filePart(name?: string, content?: string, mediaType?: string): Part {
  const [head = '', type = mediaType ?? ''] = /^data:([^;,]{0,200})[^,]{0,200},/.exec(content ?? '') ?? []
  const given = name?.slice(-200).toWellFormed() || 'document'
  const ending = !DOCUMENT_ENDINGS.includes(endingOf(given)) && ENDINGS.get(type.toLowerCase())
  return { type: 'file', file: { filename: ending ? `${given}.${ending}` : given, data: content?.slice(head.length) } }
}
