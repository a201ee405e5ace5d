import type { Message } from '../../../shared/chat.ts'
import { estimateMessage } from '../../../shared/tokens.ts'

const EMPTIED = '[This result was removed to save space.]'

export interface Shed {
  messages: Message[]
  /** How many messages were left out or emptied. */
  count: number
  tokens: number
}

/**
 * Frees about `tokens`: first old tool results, then old turns, each from the oldest on.
 * System messages, the latest question and the latest round of results always stay.
 */
export function shed(messages: Message[], tokens: number): Shed {
  const kept: (Message | undefined)[] = [...messages]
  let freed = 0
  const lastRound = messages.findLastIndex(({ role }) => role === 'assistant')
  for (const [index, message] of messages.entries()) {
    if (freed >= tokens || index >= lastRound) break
    if (message.role !== 'tool') continue
    const emptied = { ...message, content: EMPTIED }
    const saving = estimateMessage(message) - estimateMessage(emptied)
    if (saving <= 0) continue
    kept[index] = emptied
    freed += saving
  }
  const question = messages.findLastIndex(startsTurn)
  for (const [index, message] of kept.entries()) {
    // Only whole turns go, so that no call loses its result.
    if (index >= question || !message || (freed >= tokens && (!index || startsTurn(message, index, messages)))) break
    if (message.role === 'system') continue
    kept[index] = undefined
    freed += estimateMessage(message)
  }
  const count = kept.filter((message, index) => message !== messages[index]).length
  return { messages: kept.filter((message) => message !== undefined), count, tokens: freed }
}

/** A user message straight after results is a tool's image or a remark on the same turn. */
const startsTurn = ({ role }: Message, index: number, all: Message[]) =>
  role === 'user' && all[index - 1]?.role !== 'tool'
