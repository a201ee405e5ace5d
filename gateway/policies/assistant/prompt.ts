import { type Chat, type Message, ownMessage, textOf } from '../../../shared/chat.ts'
import type { AssistantConfig } from '../../../shared/config/tools.ts'
import type { Approval } from '../../state/approvals.ts'
import { asTool, type Offered } from './offer.ts'

/** The caller's chat with the assistant's prompt, tools and settings. What the caller set itself stays. */
export function withAssistantSettings(chat: Chat, config: AssistantConfig, offered: Offered[]): Chat {
  const { system, temperature, topP, maxTokens, think, params } = config
  const [first, ...rest] = chat.messages
  const own = first?.role === 'system' ? [textOf(first)] : []
  const opening: Message = { role: 'system', content: [system, ...own].join('\n\n') }
  const tools = [...(chat.tools ?? []), ...offered.map(asTool)]
  return {
    ...chat,
    messages: system ? [opening, ...(own.length ? rest : chat.messages)] : chat.messages,
    tools: tools.length ? tools : undefined,
    maxTokens: chat.maxTokens ?? maxTokens,
    think: chat.think ?? think,
    params: { temperature, top_p: topP, ...params, ...chat.params },
  }
}

/** An approval matches only the same arguments, which a model that is asked again would rarely hit upon. */
export function withApprovalReminder(chat: Chat, approved: Approval[], offered: Offered[]): Chat {
  const calls = approved.flatMap((approval) => {
    const tool = offered.find(({ server, info }) => server.name === approval.server && info.name === approval.tool)
    return tool ? [`${tool.name} ${approval.arguments}`] : []
  })
  const last = chat.messages.at(-1)
  if (!calls.length || last?.role !== 'user' || typeof last.content !== 'string') return chat
  const reminder = `(I have approved this call. If it belongs to this request, make it now, exactly so:\n${calls.join('\n')})`
  return { ...chat, messages: chat.messages.with(-1, { ...last, content: `${last.content}\n\n${reminder}` }) }
}

export const OUT_OF_ROUNDS = ownMessage(
  'user',
  'No more tools can be used. Now answer my request from the results above.',
)

export const sentBack = (missing: string) =>
  ownMessage('user', `You are not finished: ${missing}. Do that now with the tools. If you can't, say so plainly.`)

/** A fence longer than any backticks inside, so that arguments stay text in a Markdown view. */
export function awaitingApproval({ id, tool, arguments: text }: Approval, origin: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = '`'.repeat(longest + 1)
  return `This call awaits your approval, and has not been run:\n\n${fence}\n${tool.replace(/[`\n]/g, ' ')} ${text}\n${fence}\n\nApprove it at ${origin}/approvals#${id} and then ask again.`
}
