// The one way out of the house. No other file of the gateway may import the provider's client.
import OpenAI from 'openai'
import { childOf, onAbort } from '../../../shared/abort.ts'
import type { Chat } from '../../../shared/chat.ts'
import { type ChatEvent, finishOf, statusBatch } from '../../../shared/events.ts'
import { Fault, toFault } from '../../../shared/faults.ts'
import { type Chunk, ChunkReader } from '../../../shared/openai-upstream.ts'
import { estimateText } from '../../../shared/tokens.ts'
import type { DepartureLog } from '../../state/departures.ts'
import { secondsToMidnight } from '../../state/usage/counters.ts'
import type { Candidate } from '../candidate.ts'
import { StallWatch } from '../stall.ts'
import { complaintOf, neverConnected, providerFault, wasNotServed } from './errors.ts'
import type { Provider, StandIn } from './provider.ts'
import { cloudRequest } from './request.ts'

/** A provider's reasoning model is silent while it thinks. */
const SILENCE_MS = 5 * 60_000
const MAX_REWRITES = 4
/** With less than this left for the answer, the allowance counts as spent. */
const SHORTEST_ANSWER = 256
/** A cancel lets the upload go on for this long after it began, so that what is listed as sent has arrived. */
const UPLOAD_MS = 500

export interface ExitPlan {
  readonly budget: { stall: number }
  /** The consent that holds now. */
  mayLeave(provider: Provider): boolean
}

/** A provider as a candidate. If it refuses a field by name, it is asked again without that field. */
export function viaExit(plan: ExitPlan, standIn: StandIn, log: DepartureLog): Candidate {
  const { provider, model } = standIn
  return {
    route: 'cloud',
    model,
    forecast: () => ({ miss: provider.pace.isPaused ? 'cloud_unavailable' : undefined, silentMs: 0 }),
    backend: (reason) =>
      async function* (chat, signal) {
        for (let rewrites = 0; ; rewrites++) {
          const sending = send(plan, standIn, log, chat, reason, signal)
          try {
            return yield* receive(sending, plan.budget.stall)
          } catch (error) {
            const complaint = rewrites < MAX_REWRITES && complaintOf(error)
            if (!complaint || !provider.quirksOf(model).learn(complaint, sending.body))
              throw providerFault(error, provider)
          }
        }
      },
  }
}

type Sending = ReturnType<typeof send>

/** Nothing is awaited in here, so neither consent nor allowance can change between its check and the sending. */
function send(
  plan: ExitPlan,
  { provider, model }: StandIn,
  log: DepartureLog,
  chat: Chat,
  reason: string,
  parent: AbortSignal,
) {
  parent.throwIfAborted()
  if (!plan.mayLeave(provider)) throw new Fault('forbidden', 'This request may no longer leave the house.')

  const { config } = provider
  const request = cloudRequest({ ...chat, model }, provider.quirksOf(model), config.params)
  const wanted = Math.min(chat.maxTokens ?? Infinity, config.maxTokens)
  const maxTokens = Math.min(wanted, log.tokensLeft(config.tokensPerDay) - request.promptTokens)
  if (maxTokens < Math.min(wanted, SHORTEST_ANSWER))
    throw new Fault('quota_exceeded', "What is left of today's cloud allowance is too little for this request.", {
      retryAfter: secondsToMidnight(),
    })
  provider.pace.take()

  const departure = { at: Date.now(), provider: provider.name, model, reason, tokens: request.promptTokens }
  const stored = log.store(departure, request.promptTokens + maxTokens)
  const body = request.body(maxTokens)
  const upload = new AbortController()
  const chunks: Promise<AsyncIterable<Chunk>> = clientOf(provider).chat.completions.create(
    body as unknown as OpenAI.ChatCompletionCreateParamsStreaming,
    { signal: upload.signal },
  )
  return { ...request, body, departure, stored, chunks, upload, parent }
}

/** Reads the provider's answer, and charges what it cost, however it ends. */
async function* receive(sending: Sending, stallMs: number): AsyncGenerator<ChatEvent[]> {
  const { departure, stored, upload, toolName, promptTokens } = sending
  const { controller, detach } = childOf(sending.parent)
  const response = Promise.withResolvers<AsyncIterable<Chunk>>()
  let uploadEnds = performance.now() + UPLOAD_MS
  // It may fail while the reader is away.
  response.promise.catch(() => {})
  sending.chunks
    .finally(() => (uploadEnds = 0))
    .then(response.resolve, (error) => {
      if (wasNotServed(error)) departure.tokens = 0
      if (neverConnected(error)) stored.withdraw()
      response.reject(error)
    })
  onAbort(controller.signal, () => {
    response.reject(controller.signal.reason)
    setTimeout(() => upload.abort(), Math.max(0, uploadEnds - performance.now()))
  })

  const firstToken = new StallWatch(SILENCE_MS, controller)
  const stall = new StallWatch(stallMs, controller)
  const reader = new ChunkReader()
  try {
    yield statusBatch({ state: 'sent' })
    firstToken.listen()
    for await (const chunk of await response.promise) {
      const batch: ChatEvent[] = []
      reader.read(chunk, batch)
      if (!batch.length) continue
      for (const event of batch) departure.tokens += 'text' in event ? estimateText(event.text) : 1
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
    if (usage) departure.tokens = (usage.prompt || promptTokens) + usage.completion
    yield last.map((event) => (event.type === 'call' ? { ...event, name: toolName(event.name) } : event))
  } catch (error) {
    throw controller.signal.aborted ? toFault(controller.signal.reason) : error
  } finally {
    firstToken.end()
    stall.end()
    detach()
    controller.abort()
    stored.settle()
  }
}

/** The nulls keep the SDK from reading the environment. */
const clientOf = ({ config: { baseUrl: baseURL, apiKey } }: Provider) =>
  new OpenAI({ baseURL, apiKey, organization: null, project: null, maxRetries: 0, logLevel: 'off' })
