// Most apps show only an answer's text, so what the gateway has to say goes into one last line.
import type { Chat, Message, Part } from '../../shared/chat.ts'
import { type Backend, type ChatEvent, finishOf, reportOf } from '../../shared/events.ts'
import { toFault } from '../../shared/faults.ts'
import type { Report } from '../../shared/report.ts'
import { cloudNotice } from '../../shared/wording.ts'

const MARK = '[hearthgate] '

/** Ends a plain answer with the cloud notice if the plan asks for it, and takes such lines out of the history. */
export function withClosingLine(plan: { readonly cloudNotice: boolean }, backend: Backend): Backend {
  return (asked, signal) => {
    const chat = withoutClosingLines(asked)
    return plan.cloudNotice && !chat.format ? withNotice(backend(chat, signal)) : backend(chat, signal)
  }
}

async function* withNotice(batches: AsyncIterable<ChatEvent[]>): AsyncGenerator<ChatEvent[]> {
  const seen = new Set<ChatEvent['type']>()
  const lineFor = (report?: Report): ChatEvent[] => {
    const notice = report && !seen.has('call') && cloudNotice(report)
    return notice ? [{ type: 'text', text: `\n\n${MARK}${notice}` }] : []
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
function withoutClosingLines(chat: Chat): Chat {
  const messages = chat.messages.map(withoutLine)
  return messages.some((message, index) => message !== chat.messages[index]) ? { ...chat, messages } : chat
}

function withoutLine(message: Message): Message {
  const { role, content } = message
  if (role !== 'assistant' || !content) return message
  const last: Part | undefined = typeof content === 'string' ? { type: 'text', text: content } : content.at(-1)
  if (last?.type !== 'text') return message
  const start = last.text.trimEnd().lastIndexOf('\n') + 1
  if (!last.text.startsWith(MARK, start)) return message
  const text = last.text.slice(0, start).replace(/(\r?\n){1,2}$/, '')
  return { ...message, content: typeof content === 'string' ? text : content.with(-1, { type: 'text', text }) }
}
