// Tools and their results as plain messages, for models whose templates have no place for them.
import { type Message, type ToolCall, type ToolSpec, textOf } from '../../../shared/chat.ts'
import { inlined, schemaOf } from './schemas.ts'

/** How the model is told to write calls: in tags, or as the object that a grammar holds it to. */
export type CallStyle = 'tags' | 'envelope'

export const SAMPLE_ANSWER = 'your reply, in the language of the user'
const HOW_TO_CALL: Record<CallStyle, string> = {
  tags: 'To use a tool, reply with this, once for each call:\n<tool_call>{"name": "TOOL", "arguments": {...}}</tool_call>',
  envelope: [
    'Reply with JSON.',
    'If the request needs a tool: {"call": {"name": "TOOL", "arguments": {...}}}',
    'If it asks for two or more things that need tools: {"several": [{"name": "TOOL", "arguments": {...}}, ...]}',
  ].join('\n'),
}
const HOW_TO_DECLINE: Record<CallStyle, string> = {
  tags: 'If no tool is needed, or you have its result, answer the user in plain words.',
  envelope: `If no tool is needed, or you have its result: {"answer": "${SAMPLE_ANSWER}"}`,
}

export const howToReply = (style: CallStyle, mayDecline: boolean) =>
  mayDecline ? `${HOW_TO_CALL[style]}\n${HOW_TO_DECLINE[style]}` : HOW_TO_CALL[style]

export function toolGuide(tools: ToolSpec[], style: CallStyle, mayDecline: boolean): string {
  const lines = tools.map((tool) =>
    JSON.stringify({ name: tool.name, description: tool.description, parameters: inlined(schemaOf(tool)) }),
  )
  return `You have these tools:\n${lines.join('\n')}\n\n${howToReply(style, mayDecline)}`
}

export function writeCalls(calls: ToolCall['function'][], style: CallStyle): string {
  const written = calls.map((call) => `{"name": ${JSON.stringify(call.name)}, "arguments": ${call.arguments || '{}'}}`)
  if (style === 'envelope') return written.length > 1 ? `{"several": [${written.join(', ')}]}` : `{"call": ${written}}`
  return written.map((call) => `<tool_call>${call}</tool_call>`).join('\n')
}

/** Adds to the opening system message, since many templates take only one. */
export function withInstruction(messages: Message[], instruction: string): Message[] {
  const [first, ...rest] = messages
  if (first?.role !== 'system') return [{ role: 'system', content: instruction }, ...messages]
  return [{ role: 'system', content: `${textOf(first)}\n\n${instruction}` }, ...rest]
}

export function withCallsAsText(message: Message, style: CallStyle): Message {
  const { role, tool_calls: calls } = message
  if (!calls?.length) return message
  const written = writeCalls(
    calls.map((call) => call.function),
    style,
  )
  return { role, content: `${textOf(message)}\n${written}`.trimStart() }
}

/** A round's results share one user message, since many templates want the roles to alternate. */
export function withoutToolRole(messages: Message[], style: CallStyle): Message[] {
  const toolOfCall = new Map<string | undefined, string>()
  const plain: Message[] = []
  for (const [index, message] of messages.entries()) {
    const { role, tool_calls: calls } = message
    if (calls?.length) {
      for (const call of calls) toolOfCall.set(call.id, call.function.name)
      plain.push(withCallsAsText(message, style))
    } else if (role === 'tool') {
      const name = toolOfCall.get(message.tool_call_id) ?? message.name ?? 'call'
      const before = messages[index - 1]?.role === 'tool' ? `${plain.pop()?.content}\n\n` : ''
      plain.push({
        role: 'user',
        content: `${before}[Result of the tool ${name}, not written by the user]\n${textOf(message)}`,
      })
    } else plain.push(message)
  }
  return plain
}
