// Most apps show only an answer's text, so what the gateway has to say goes into one last line.
import { type Chat, hasFile, type Message, textPart } from '../../shared/chat.ts'
import { type Backend, type ChatEvent, finishOf, reportOf } from '../../shared/events.ts'
import { toFault } from '../../shared/faults.ts'
import type { Say } from '../../shared/language.ts'
import { receiptLine } from '../../shared/receipt.ts'
import type { Report } from '../../shared/report.ts'
import { sourcesLine } from '../../shared/sources.ts'
import { cloudNotice } from '../../shared/wording.ts'

const MARK = '[hearthgate] '

interface LinePlan {
  readonly cloudNotice: boolean
  readonly say: Say
  readonly assistant?: unknown
  /** The client draws a receipt by itself. */
  readonly interactive: boolean
}

/** Ends a plain answer with its receipt, its sources and any cloud notice, and takes such lines out of the history. */
export function withClosingLine(plan: LinePlan, backend: Backend): Backend {
  return (asked, signal) => {
    const chat = withoutClosingLines(asked)
    const mayHaveLine = plan.cloudNotice || (!plan.interactive && (plan.assistant || chat.messages.some(hasFile)))
    return mayHaveLine && !chat.format ? withLine(plan, backend(chat, signal)) : backend(chat, signal)
  }
}

async function* withLine(plan: LinePlan, batches: AsyncIterable<ChatEvent[]>): AsyncGenerator<ChatEvent[]> {
  const { say } = plan
  const seen = new Set<ChatEvent['type']>()
  function lineFor(report?: Report): ChatEvent[] {
    if (!report || seen.has('call')) return []
    const drawn = plan.interactive ? [] : [receiptLine(say, report), sourcesLine(say, report)]
    const line = [...drawn, plan.cloudNotice && cloudNotice(say, report)].filter(Boolean).join(' ')
    return line ? [{ type: 'text', text: `\n\n${MARK}${line}` }] : []
  }
  try {
    for await (const batch of batches) {
      for (const { type } of batch) seen.add(type)
      const finish = finishOf(batch)
      yield finish ? batch.toSpliced(-1, 0, ...lineFor(reportOf(finish))) : batch
    }
  } catch (error) {
    // An app keeps the text of a broken answer, and may not show the error.
    const line = seen.has('text') ? lineFor(toFault(error).details.report) : []
    if (line.length) yield line
    throw error
  }
}

/** A model that saw the line in its own answers would learn to write it. */
export function withoutClosingLines(chat: Chat): Chat {
  const messages = chat.messages.map(withoutLine)
  return messages.some((message, index) => message !== chat.messages[index]) ? { ...chat, messages } : chat
}

function withoutLine(message: Message): Message {
  const { role, content } = message
  if (role !== 'assistant' || !content) return message
  const last = typeof content === 'string' ? textPart(content) : content.at(-1)
  if (last?.type !== 'text') return message
  const start = last.text.trimEnd().lastIndexOf('\n') + 1
  if (!last.text.startsWith(MARK, start)) return message
  const text = last.text.slice(0, start).replace(/(\r?\n){1,2}$/, '')
  return { ...message, content: typeof content === 'string' ? text : content.with(-1, textPart(text)) }
}
