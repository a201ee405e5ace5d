// Most apps show only an answer's text, so what the gateway has to say goes into one last line.
import type { Chat, Message, Part } from '../../shared/chat.ts'
import { type Backend, finishOf, reportOf } from '../../shared/events.ts'
import { cloudNotice } from '../../shared/wording.ts'

const MARK = '[hearthgate] '

/** Ends a plain answer with the cloud notice if the plan asks for it, and takes such lines out of the history. */
export function withClosingLine(plan: { readonly cloudNotice: boolean }, backend: Backend): Backend {
  return (asked, signal) => {
    const chat = withoutClosingLines(asked)
    return plan.cloudNotice && !chat.format ? withNotice(backend(chat, signal)) : backend(chat, signal)
  }
}

async function* withNotice(batches: ReturnType<Backend>): ReturnType<Backend> {
  let hasCalls = false
  for await (const batch of batches) {
    hasCalls ||= batch.some(({ type }) => type === 'call')
    const finish = finishOf(batch)
    const notice = finish && !hasCalls && cloudNotice(reportOf(finish))
    yield notice ? batch.toSpliced(-1, 0, { type: 'text', text: `\n\n${MARK}${notice}` }) : batch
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
