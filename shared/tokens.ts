import type { Message, Part, Prompt, Tool } from './chat.ts'
import type { DocumentText } from './documents.ts'

const TOKENS_A_MESSAGE = 4
const TOKENS_AN_IMAGE = 800
/** The most that a model is shown of attachments that are too long for it. */
export const PASSAGE_TOKENS = 2000
const SAMPLES = 24

/** About four ASCII characters make a token, and any other character makes one. Long texts are sampled. */
export function estimateText(text: string): number {
  const step = Math.ceil(text.length / SAMPLES)
  let seen = 0
  let wide = 0
  for (let at = 0; at < text.length; at += step, seen++) if (text.charCodeAt(at) > 0x7f) wide++
  return seen && Math.ceil(text.length * (0.25 + (0.75 * wide) / seen))
}

export const estimateDocument = ({ sections }: DocumentText) =>
  sections.reduce((sum, { text }) => sum + TOKENS_A_MESSAGE + estimateText(text), 0)

function estimatePart(part: Part): number {
  if (part.type === 'text') return estimateText(part.text)
  // How much of a document goes in depends on the model.
  const document = part.type === 'file' && part.file.document
  return document ? Math.min(estimateDocument(document), PASSAGE_TOKENS) : TOKENS_AN_IMAGE
}

export function estimateMessage({ content, tool_calls: calls }: Message): number {
  let tokens = TOKENS_A_MESSAGE
  if (typeof content === 'string') tokens += estimateText(content)
  else for (const part of content ?? []) tokens += estimatePart(part)
  for (const call of calls ?? []) tokens += TOKENS_A_MESSAGE + estimateText(call.function.arguments)
  return tokens
}

const toolTexts = new WeakMap<Tool[], string>()

/** Written once, for the estimates and for the tunnel. */
export function toolsJson(tools: Tool[]): string {
  const text = toolTexts.get(tools) ?? JSON.stringify(tools)
  toolTexts.set(tools, text)
  return text
}

/** The gateway has no tokenizer. This serves until the engine reports the real count. */
export const estimatePrompt = ({ messages, tools }: Prompt) =>
  messages.reduce((sum, message) => sum + estimateMessage(message), tools ? estimateText(toolsJson(tools)) : 0)
