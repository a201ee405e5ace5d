import { type Message, ownMessage, type Prompt, textOf } from '../../../shared/chat.ts'
import { estimateMessage, estimateText } from '../../../shared/tokens.ts'

/** Templates want a question last. */
export const NO_QUESTION = ownMessage('user', '.')

function startOfMessage(message: Message, tokens: number): Message {
  if (typeof message.content !== 'string' || message.tool_calls) return message
  const length = Math.max(1, Math.floor((textOf(message).length * tokens) / estimateMessage(message)))
  return { ...message, content: message.content.slice(0, length).toWellFormed() }
}

/**
 * A prompt that a template writes with about the first `tokens` of the given one, or undefined if that would be all of it.
 * It follows the usual order: the opening system message, the tools, and then the conversation.
 */
export function prefixOf({ messages, tools = [] }: Prompt, tokens: number): Prompt | undefined {
  const opening = messages[0]?.role === 'system' ? 1 : 0
  const kept: Message[] = []
  let left = tokens
  const take = (some: Message[]) =>
    some.every((message) => {
      const size = estimateMessage(message)
      kept.push(size > left ? startOfMessage(message, left) : message)
      left -= size
      return left > 0
    })
  const ending = (count: number): Prompt => ({
    messages: kept.at(-1)?.role === 'user' || kept.at(-1)?.role === 'tool' ? kept : [...kept, NO_QUESTION],
    // A template may begin otherwise when there are no tools at all.
    tools: tools.length ? tools.slice(0, Math.max(1, count)) : undefined,
  })

  if (!take(messages.slice(0, opening))) return ending(1)
  for (const [index, tool] of tools.entries()) {
    left -= estimateText(JSON.stringify(tool))
    if (left <= 0) return ending(index + 1)
  }
  return take(messages.slice(opening)) ? undefined : ending(tools.length)
}
