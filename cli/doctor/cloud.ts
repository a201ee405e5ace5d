import { viaExit } from '../../gateway/upstreams/cloud/exit.ts'
import { Provider } from '../../gateway/upstreams/cloud/provider.ts'
import { type Chat, type Message, type Tool, toolCall } from '../../shared/chat.ts'
import type { GatewayConfig } from '../../shared/config/schema.ts'
import { collect } from '../../shared/events.ts'
import { type Finding, fail, ok } from './finding.ts'

const CLOUD_MS = 60_000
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

/** Asks each stand-in, since some providers answer a mere listing whatever the key. */
export async function* checkCloud({ cloud, models }: GatewayConfig): AsyncGenerator<Finding> {
  if (!cloud) return yield ok('cloud', 'off, so nothing goes to a provider')
  const provider = new Provider(cloud)
  const standIns = Object.values(models).flatMap((model) => model.cloud || [])
  for (const model of new Set([cloud.model, ...standIns])) yield* checkStandIn(provider, model)
}

async function* checkStandIn(provider: Provider, model: string): AsyncGenerator<Finding> {
  // The words are the command's own and no member's, so they need no consent and enter no list.
  const plan = { budget: { stall: CLOUD_MS }, mayLeave: () => true }
  const unlogged = { tokensLeft: () => Infinity, store: () => ({ settle() {}, withdraw() {} }) }
  const backend = viaExit(plan, { provider, model }, unlogged).backend('doctor')
  const troubleWith = (fields: Partial<Chat>) =>
    collect(
      backend({ model, messages: [HI], maxTokens: 16, params: {}, ...fields }, AbortSignal.timeout(CLOUD_MS)),
    ).then(
      () => undefined,
      (error: Error) => `${model}: ${error.message}`,
    )

  const ofName = await troubleWith({})
  if (ofName)
    return yield fail(
      'cloud',
      ofName,
      'Check cloud.baseUrl and cloud.apiKey, and that the provider still has a model of that name.',
    )
  yield ok('cloud', `${model} at ${provider.name} answered "Hi"`)

  const ofSampling = await troubleWith({ params: { temperature: 0.5, top_p: 0.9 }, think: false })
  const { refused, oneSampler } = provider.quirksOf(model)
  const leftOut = [...refused, ...(oneSampler ? ['top_p beside a temperature'] : [])]
  yield ofSampling
    ? fail('cloud fields', ofSampling, 'Requests that set these will fail there. Take another model.')
    : ok(
        'cloud fields',
        leftOut.length ? `${model} is sent no ${leftOut.join(', and no ')}` : `${model} takes temperature and top_p`,
      )

  const ofTools = await troubleWith({ messages: ROUND, tools: [CLOCK] })
  yield ofTools
    ? fail('cloud tools', ofTools, 'It can stand in only for requests without tools. Take another model.')
    : ok(
        'cloud tools',
        `${model} takes a round of tools${provider.quirksOf(model).limitsOf(true).needsResponses ? ', through Responses' : ''}`,
      )
}
