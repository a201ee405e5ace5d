// The one way out of the house. No other file of the gateway may import the provider's client.
import OpenAI from 'openai'
import { childOf, onAbort } from '../../../shared/abort.ts'
import type { Departure } from '../../../shared/api/records.ts'
import type { Chat } from '../../../shared/chat.ts'
import { type Backend, type ChatEvent, finishOf, statusBatch } from '../../../shared/events.ts'
import { Fault, toFault } from '../../../shared/faults.ts'
import { type Chunk, ChunkReader } from '../../../shared/openai-upstream.ts'
import { estimateText } from '../../../shared/tokens.ts'
import type { DepartureLog } from '../../state/departures.ts'
import type { Candidate } from '../candidate.ts'
import { StallWatch } from '../stall.ts'
import { costOf, longestAnswer, priceOf } from './allowance.ts'
import { complaintOf, providerFault, wasNotServed } from './errors.ts'
import type { Provider, StandIn } from './provider.ts'
import type { CloudQuirks } from './quirks.ts'
import { cloudRequest } from './request.ts'
import { asChunks, asResponsesRequest } from './responses.ts'

/** A provider's reasoning model is silent while it thinks. */
const SILENCE_MS = 5 * 60_000
const MAX_REWRITES = 8
/** A cancel lets an upload that has begun go on for this long, so that what is listed as sent has arrived. */
const UPLOAD_MS = 500

export interface ExitPlan {
  readonly budget: { stall: number; turn: number }
  readonly standIns: readonly StandIn[]
  /** The consent that holds now. */
  mayLeave(provider: Provider): boolean
}

/** A provider as a candidate. `around` wraps each of its answers, as the guard does. */
export function viaExit(
  plan: ExitPlan,
  standIn: StandIn,
  log: DepartureLog,
  around = (backend: Backend) => backend,
): Candidate {
  return {
    route: 'cloud',
    model: standIn.model,
    forecast: () => ({ miss: standIn.provider.pace.isResting ? 'cloud_unavailable' : undefined, silentMs: 0 }),
    backend: (reason) => around((chat, signal) => ask(plan, standIn, log, chat, reason, signal)),
  }
}

/** If the provider finds fault with a field, it is asked again in another way. */
async function* ask(
  plan: ExitPlan,
  standIn: StandIn,
  log: DepartureLog,
  chat: Chat,
  reason: string,
  signal: AbortSignal,
) {
  const { provider, model } = standIn
  const quirks = provider.quirksOf(model).copy()
  // Where another provider could answer, one that stays silent is given up sooner.
  const silenceMs = Math.min(SILENCE_MS, plan.standIns.slice(0, -1).includes(standIn) ? plan.budget.turn : Infinity)
  for (let rewrites = 0; ; rewrites++) {
    const sending = send(plan, { ...standIn, quirks }, log, chat, reason, signal)
    if (rewrites) sending.response.then(() => provider.keep(model, quirks)).catch(() => {})
    try {
      yield* receive(sending, silenceMs, plan.budget.stall, () => provider.pace.answered())
      return
    } catch (error) {
      const complaint = rewrites < MAX_REWRITES && complaintOf(error)
      if (complaint && quirks.learn(complaint, sending.body)) continue
      const fault = providerFault(error, provider)
      if (!signal.aborted && fault.status > 500) provider.pace.failed()
      throw fault
    }
  }
}

type Sending = ReturnType<typeof send>

/** Nothing is awaited in here, so neither consent nor allowance can change between its check and the sending. */
function send(
  plan: ExitPlan,
  { provider, model, quirks }: StandIn & { quirks: CloudQuirks },
  log: DepartureLog,
  chat: Chat,
  reason: string,
  parent: AbortSignal,
) {
  parent.throwIfAborted()
  if (!plan.mayLeave(provider))
    throw new Fault('forbidden', 'This request may no longer leave the house.', { problem: 'kept_home' })

  const { config } = provider
  const request = cloudRequest({ ...chat, model }, quirks, config.params)
  const { promptTokens } = request
  const maxTokens = longestAnswer(config, model, log, promptTokens, chat.maxTokens)
  provider.pace.take(config.requestsPerMinute)

  const price = priceOf(config, model)
  const departure: Departure = { at: Date.now(), provider: provider.name, model, reason, tokens: 0 }
  function charge(prompt: number, answer: number): void {
    departure.tokens = prompt + answer
    if (price) departure.cost = costOf(price, prompt, answer)
  }
  charge(promptTokens, 0)
  const stored = log.store(config, departure, {
    tokens: promptTokens + maxTokens,
    cost: costOf(price, promptTokens, maxTokens),
  })
  const body = request.body(maxTokens)
  const { controller, detach } = childOf(parent)
  const response = post(provider, { ...request, body }, controller.signal, () => {
    charge(0, 0)
    stored.withdraw()
  })
  return { ...request, body, charge, stored, response, controller, detach }
}

/** Resolves at the response's headers. `onUnsent` is called the moment it is certain that none of the body will leave. */
function post(
  { config, upload }: Provider,
  { body, needsResponses }: { body: object; needsResponses?: boolean },
  signal: AbortSignal,
  onUnsent: () => void,
) {
  const { promise, resolve, reject } = Promise.withResolvers<AsyncIterable<Chunk>>()
  const connection = new AbortController()
  let state: 'connecting' | 'uploading' | 'over' = 'connecting'
  const client = new OpenAI({
    baseURL: config.baseUrl,
    apiKey: config.apiKey,
    // The nulls keep the SDK from reading the environment.
    organization: null,
    project: null,
    maxRetries: 0,
    logLevel: 'off',
    fetch: (url, init = {}) => upload(url, init, () => (state = 'uploading')),
  })

  function fail(error: unknown): void {
    if (state === 'connecting') onUnsent()
    state = 'over'
    reject(error)
  }

  onAbort(signal, () => {
    if (state === 'uploading') setTimeout(() => connection.abort(), UPLOAD_MS)
    else connection.abort()
    fail(signal.reason)
  })
  const options = { signal: connection.signal }
  const answered: Promise<AsyncIterable<Chunk>> = needsResponses
    ? client.responses
        .create(asResponsesRequest(body) as OpenAI.Responses.ResponseCreateParamsStreaming, options)
        .then(asChunks)
    : client.chat.completions.create(body as OpenAI.ChatCompletionCreateParamsStreaming, options)
  answered.then((chunks) => {
    state = 'over'
    resolve(chunks)
  }, fail)
  // It may fail while its reader is away.
  promise.catch(() => {})
  return promise
}

/** Reads the provider's answer, and charges what it cost, however it ends. */
async function* receive(
  sending: Sending,
  silenceMs: number,
  stallMs: number,
  onAnswered: () => void,
): AsyncGenerator<ChatEvent[]> {
  const { charge, stored, response, controller, detach, toolName, promptTokens } = sending
  const firstToken = new StallWatch(silenceMs, controller)
  const stall = new StallWatch(stallMs, controller)
  const reader = new ChunkReader()
  let written = 0
  try {
    yield statusBatch({ state: 'sent' })
    firstToken.listen()
    for await (const chunk of await response) {
      const batch: ChatEvent[] = []
      reader.read(chunk, batch)
      if (!batch.length) continue
      for (const event of batch) written += 'text' in event ? estimateText(event.text) : 1
      charge(promptTokens, written)
      firstToken.heard()
      stall.heard()
      yield batch
      stall.listen()
    }
    // The SDK ends an aborted stream quietly.
    controller.signal.throwIfAborted()
    const last: ChatEvent[] = []
    reader.end(last)
    const usage = finishOf(last)?.usage
    if (usage) charge(usage.prompt || promptTokens, usage.completion)
    onAnswered()
    yield last.map((event) => (event.type === 'call' ? { ...event, name: toolName(event.name) } : event))
  } catch (error) {
    if (wasNotServed(error) && !written) charge(0, 0)
    throw controller.signal.aborted ? toFault(controller.signal.reason) : error
  } finally {
    firstToken.end()
    stall.end()
    detach()
    controller.abort()
    stored.settle()
  }
}
