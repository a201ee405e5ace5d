import { type Chat, isFromPerson, type Message, ownMessage, textOf, textPart } from '../../../shared/chat.ts'
import type { AssistantConfig } from '../../../shared/config/tools.ts'
import type { Say } from '../../../shared/language.ts'
import { english } from '../../../shared/messages/index.ts'
import { type Missing, missingLabel, type Receipt } from '../../../shared/receipt.ts'
import type { Approval } from '../../state/approvals.ts'
import type { Caller } from '../../state/people.ts'
import { asTool, type Offered } from './offer.ts'

/** The caller's chat with the assistant's prompt, tools and settings. What the caller set itself stays. */
export function withAssistantSettings(
  chat: Chat,
  config: AssistantConfig,
  offered: Offered[],
  ungranted?: Receipt['ungranted'],
): Chat {
  const { temperature, topP, maxTokens, think, params } = config
  const lacking =
    ungranted &&
    `This user may not use your tools from ${ungranted.servers.join(', ')}, so you can neither read nor change anything there. If that is needed, say so, and that ${ungranted.owners.join(' or ') || 'the owner'} can allow it.`
  const system = [config.system, lacking].filter(Boolean).join('\n\n')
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

/** It goes with the first question: then the system prompt and tools are the same for everybody, and stay cached. */
export function withDateAndName(chat: Chat, { user, identity }: Caller, timeZone?: string): Chat {
  const options = { weekday: 'long', year: 'numeric', month: 'long', day: 'numeric', timeZone } as const
  // The gateway doesn't know the name of an end user behind a trusted key.
  const name = identity === user.id ? ` The user's name is ${user.name}.` : ''
  const note = `[Today is ${new Date().toLocaleDateString('en-GB', options)}.${name}]\n\n`
  const index = chat.messages.findIndex(isFromPerson)
  const first = chat.messages[index]
  if (!first) return chat
  const content = Array.isArray(first.content) ? [textPart(note), ...first.content] : note + textOf(first)
  return { ...chat, messages: chat.messages.with(index, { ...first, content }) }
}

export const OUT_OF_ROUNDS = ownMessage(
  'user',
  'No more tools can be used. Now answer my request from the results above.',
)

export const sentBack = (missing: Missing) =>
  ownMessage(
    'user',
    `You are not finished: ${missingLabel(english, missing)}. Do that now with the tools. If you can't, say so plainly.`,
  )

/** A fence longer than any backticks inside, so that arguments stay text in a Markdown view. */
export function awaitingApproval(say: Say, { id, tool, arguments: text }: Approval, origin: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = '`'.repeat(longest + 1)
  const call = `${fence}\n${tool.replace(/[`\n]/g, ' ')} ${text}\n${fence}`
  return say('approval.inApp', { call, link: `${origin}/approvals#${id}` })
}
