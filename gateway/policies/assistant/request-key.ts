import { type Chat, isFromPerson } from '../../../shared/chat.ts'
import { hashSecret } from '../../../shared/secrets.ts'
import type { AssistantPlan } from './plan.ts'

/**
 * The same for every try of one request. Without the sender's own key, that is the conversation up to the person's
 * latest question: a system prompt may hold the time, and the rounds of a client's own tools belong to the question.
 */
export function requestKeyOf({ caller, name, sending }: AssistantPlan, { messages }: Chat): Promise<string> {
  const asked = messages.slice(0, messages.findLastIndex(isFromPerson) + 1).filter(({ role }) => role !== 'system')
  const request = sending.key ?? [name, asked.map(({ role, content }) => [role, content])]
  return hashSecret(JSON.stringify([caller.identity, request]))
}
