import { isImageAddress, type Message, type Part, textPart, withTextParts } from '../../../shared/chat.ts'

const isUnreadable = (part: Part, vision: boolean) =>
  (part.type === 'file' && !part.file.document) || isImageAddress(part) || (part.type === 'image_url' && !vision)

function noteFor(part: Part): Part {
  const what = part.type === 'file' ? `The file ${part.file.filename}` : 'An image'
  return textPart(`[${what} was here. You can't read it, so don't guess what it holds.]`)
}

/**
 * Puts a note in place of each image or file that the model can't take, so that one of them in the history does not
 * end a session for good. It is the same list if there is none.
 */
export function withoutUnreadable(messages: Message[], vision: boolean): Message[] {
  const hasAny = ({ content }: Message) => Array.isArray(content) && content.some((part) => isUnreadable(part, vision))
  if (!messages.some(hasAny)) return messages
  return messages.map((message) => {
    if (!Array.isArray(message.content) || !hasAny(message)) return message
    return withTextParts(
      message,
      message.content.map((part) => (isUnreadable(part, vision) ? noteFor(part) : part)),
    )
  })
}
