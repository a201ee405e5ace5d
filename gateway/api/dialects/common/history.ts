import type { Message, ToolCall } from '../../../../shared/chat.ts'

/**
 * Fills in the ids that a client left out, pairing results with calls by name and then by order.
 * An id comes from the call's place, so it is the same on every turn and the engine's prompt cache holds.
 */
export function linkCalls(messages: Message[]): Message[] {
  let unanswered: ToolCall[] = []
  for (const [place, message] of messages.entries()) {
    if (message.tool_calls) {
      for (const [index, call] of message.tool_calls.entries()) call.id ||= `call_${place}_${index}`
      unanswered = [...message.tool_calls]
    } else if (message.role === 'tool') {
      const { tool_call_id: id, name } = message
      const match = unanswered.findIndex((call) => (id ? call.id === id : call.function.name === name))
      const [call] = unanswered.splice(Math.max(match, 0), 1)
      message.tool_call_id ||= call?.id ?? `call_${place}`
    }
  }
  return messages
}
