// Checked by hand and mended in place: a history is long, and nearly always has the right shape already.

import type { Message, Part, ToolCall } from '../../../../shared/chat.ts'
import { imagePart, signatureOf, textPart, toolCall } from '../../../../shared/chat.ts'
import { asText, isObject, type JsonObject } from '../../../../shared/json.ts'
import { invalid } from '../common/fields.ts'
import { filePart } from '../common/files.ts'
import { linkCalls } from '../common/history.ts'

const ROLES = new Set<unknown>(['system', 'user', 'assistant', 'tool'])
const TEXT_FIELDS = ['name', 'tool_call_id', 'reasoning_content']

/** Returns the same list only if nothing in it was changed. */
export function readMessages(messages: unknown[]): Message[] {
  if (!messages.length) throw invalid('messages', 'expected at least one message')
  if (messages.every(isPlain)) return messages
  for (const [index, message] of messages.entries()) mendMessage(message, `messages.${index}`)
  return linkCalls([...messages] as Message[])
}

const isText = (value: unknown) => typeof value === 'string' && value !== ''

/** Text and whole calls, in just the shape that engines take. */
function isPlain(message: unknown): message is Message {
  if (!isObject(message) || !ROLES.has(message.role) || 'reasoning' in message || 'audio' in message) return false
  const { role, content, tool_calls: calls } = message
  if (TEXT_FIELDS.some((field) => field in message && !isText(message[field]))) return false
  if (calls === undefined) return typeof content === 'string' && (role !== 'tool' || 'tool_call_id' in message)
  const isWhole = (call: Partial<ToolCall> | null) =>
    call?.type === 'function' && [call.id, call.function?.name, call.function?.arguments].every(isText)
  const hasText = content === null || typeof content === 'string'
  return role === 'assistant' && hasText && Array.isArray(calls) && calls.length > 0 && calls.every(isWhole)
}

function mendMessage(message: unknown, at: string): void {
  if (!isObject(message)) throw invalid(at, 'expected an object')
  if (message.role === 'developer') message.role = 'system'
  if (!ROLES.has(message.role)) throw invalid(`${at}.role`, 'expected system, developer, user, assistant or tool')
  if (message.audio) throw invalid(`${at}.audio`, 'audio is not supported')

  const { content, tool_calls: calls } = message
  if (Array.isArray(content)) message.content = content.map((part, index) => readPart(part, `${at}.content.${index}`))
  else if (typeof content !== 'string' && (content != null || message.role !== 'assistant'))
    throw invalid(`${at}.content`, 'expected a string or an array of parts')

  if (calls != null && !Array.isArray(calls)) throw invalid(`${at}.tool_calls`, 'expected an array')
  message.tool_calls = calls?.length
    ? calls.map((call, index) => readCall(call, `${at}.tool_calls.${index}`))
    : undefined
  if (!message.tool_calls) message.content ??= ''

  if (typeof message.reasoning === 'string') message.reasoning_content ??= message.reasoning
  for (const field of TEXT_FIELDS) {
    if (message[field] === null) message[field] = undefined
    else if (message[field] !== undefined) textField(message, field, at)
  }
}

function readPart(part: unknown, at: string): Part {
  if (!isObject(part)) throw invalid(at, 'expected an object')
  if (part.type === 'text' || part.type === 'refusal') return textPart(textField(part, part.type, at))
  if (part.type === 'file') {
    const { filename, file_data: data } = isObject(part.file) ? part.file : ({} as JsonObject)
    return filePart(asText(filename ?? ''), typeof data === 'string' ? data : undefined)
  }
  if (part.type !== 'image_url') throw invalid(`${at}.type`, 'only text, images and files are supported, not audio')
  const image = isObject(part.image_url) ? part.image_url : { url: part.image_url }
  const detail = typeof image.detail === 'string' ? image.detail : undefined
  return imagePart(textField(image, 'url', `${at}.image_url`), detail)
}

function readCall(call: unknown, at: string): ToolCall {
  if (!isObject(call) || !isObject(call.function)) throw invalid(`${at}.function`, 'expected an object')
  const input = call.function.arguments || '{}'
  return toolCall(
    call.id == null ? '' : textField(call, 'id', at),
    textField(call.function, 'name', `${at}.function`),
    typeof input === 'string' ? input : JSON.stringify(input),
    signatureOf(call),
  )
}

function textField(holder: JsonObject, field: string, at: string): string {
  const value = holder[field]
  if (typeof value !== 'string') throw invalid(`${at}.${field}`, 'expected a string')
  return value
}
