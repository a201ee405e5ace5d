import type { Message, Part } from '../../../../shared/chat.ts'
import { textPart } from './history.ts'

/** A message, or a piece of one, from an API that writes a conversation as blocks or items. */
export type Turn = Omit<Message, 'content'> & { content: Part[] }

const IMAGES_FOLLOW = textPart('(The image is in the next message.)')

/**
 * Gives turns the form that chat templates expect: one opening system message, one message for each assistant turn,
 * and text as a plain string. Later system messages stay where they are, so that the engine's prompt cache holds.
 */
export function toMessages(turns: Turn[]): Message[] {
  const joined: Turn[] = []
  for (const turn of withImagesAfterResults(turns)) {
    const last = joined.at(-1)
    const joins = turn.role === 'assistant' || (turn.role === 'system' && joined.length === 1)
    if (joins && last?.role === turn.role) extend(last, turn)
    else joined.push(turn)
  }
  return joined.map((turn) => ({ ...turn, content: plain(turn.content) }))
}

function extend(turn: Turn, { content, tool_calls: calls = [], reasoning_content: reasoning }: Turn): void {
  for (const part of content) turn.content.push(part)
  for (const call of calls) {
    turn.tool_calls ??= []
    turn.tool_calls.push(call)
  }
  if (reasoning) turn.reasoning_content = (turn.reasoning_content ?? '') + reasoning
}

/** A tool message holds only text, so the images of a round of results follow it as the user's. */
function* withImagesAfterResults(turns: Turn[]): Generator<Turn> {
  const images: Part[] = []
  for (const [index, turn] of turns.entries()) {
    if (turn.role !== 'tool') {
      yield turn
      continue
    }
    for (const part of turn.content) if (part.type === 'image_url') images.push(part)
    yield { ...turn, content: turn.content.map((part) => (part.type === 'text' ? part : IMAGES_FOLLOW)) }
    if (images.length && turns[index + 1]?.role !== 'tool') yield { role: 'user', content: images.splice(0) }
  }
}

const plain = (parts: Part[]) =>
  parts.every((part) => part.type === 'text') ? parts.map(({ text }) => text).join('\n\n') : parts

export const systemTurn = (content: Part[]): Turn[] => (content.length ? [{ role: 'system', content }] : [])
