// Writing a long history out again costs more than the rest of its request, so the bytes that it came as are kept.
import type { Chat } from '../../../shared/chat.ts'
import type { JsonBody } from '../http/json.ts'

/**
 * Notes the bytes in the chat, if its messages are the very list that the body holds.
 * They are frozen, so a later edit in place fails instead of being lost on the way to the engine.
 */
export function withReceivedBytes(chat: Chat, { value, messagesJson }: JsonBody): Chat {
  const { messages } = chat
  if (!messagesJson || messages !== (value as { messages?: unknown }).messages) return chat
  for (const message of messages) {
    for (const call of message.tool_calls ?? []) Object.freeze(Object.freeze(call).function)
    Object.freeze(Object.freeze(message).tool_calls)
  }
  return { ...chat, received: { messages: Object.freeze(messages), json: messagesJson } }
}
