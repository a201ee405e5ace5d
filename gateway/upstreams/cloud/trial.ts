import type { ProviderTrial } from '../../../shared/api/settings.ts'
import { type Chat, type Message, type Tool, toolCall } from '../../../shared/chat.ts'
import { collect } from '../../../shared/events.ts'
import { toFault } from '../../../shared/faults.ts'
import type { DepartureLog } from '../../state/departures.ts'
import { viaExit } from './exit.ts'
import type { Provider } from './provider.ts'

const TRIAL_MS = 30_000
const HI: Message = { role: 'user', content: 'Hi' }
const CLOCK: Tool = {
  type: 'function',
  function: { name: 'clock', description: 'Tells the time.', parameters: { type: 'object', properties: {} } },
}
/** A round that began at home, which is what a provider gets when it takes over. */
const ROUND: Message[] = [
  { role: 'user', content: 'What time is it?' },
  { role: 'assistant', content: null, tool_calls: [toolCall('call_1', 'clock', '{}')] },
  { role: 'tool', tool_call_id: 'call_1', content: '12:00' },
]

// The words are our own and no member's, so they need no consent and enter no list.
const PLAN = { budget: { stall: TRIAL_MS, turn: TRIAL_MS }, standIns: [], mayLeave: () => true }
const UNLISTED: DepartureLog = {
  standing: () => ({ committed: { tokens: 0, cost: 0 }, personLeft: Infinity, secondsToMidnight: 0 }),
  store: () => ({ settle() {}, withdraw() {} }),
}

/** It really asks the model, since some providers answer a mere listing whatever the key. */
export async function trialOf(provider: Provider, model: string): Promise<ProviderTrial> {
  const backend = viaExit(PLAN, { provider, model }, UNLISTED).backend('trial')
  const troubleWith = (fields: Partial<Chat>) =>
    collect(
      backend({ model, messages: [HI], maxTokens: 16, params: {}, ...fields }, AbortSignal.timeout(TRIAL_MS)),
    ).then(
      () => undefined,
      (error) => (error?.cause?.name === 'TimeoutError' ? 'It did not answer.' : toFault(error).message),
    )
  const hello = await troubleWith({})
  const troubles = hello
    ? { hello }
    : {
        fields: await troubleWith({ params: { temperature: 0.5, top_p: 0.9 }, think: false }),
        tools: await troubleWith({ messages: ROUND, tools: [CLOCK] }),
      }
  const quirks = provider.quirksOf(model)
  const leftOut = [...quirks.refused, ...(quirks.oneSampler ? ['top_p beside a temperature'] : [])]
  return { model, troubles, leftOut, throughResponses: quirks.limitsOf(true).needsResponses === true }
}
