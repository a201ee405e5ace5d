import OpenAI, { APIConnectionError, APIError } from 'openai'
import { childOf } from '../../../shared/abort.ts'
import type { Chat } from '../../../shared/chat.ts'
import type { CloudConfig } from '../../../shared/config/schema.ts'
import { type ChatEvent, finishOf } from '../../../shared/events.ts'
import { Fault, toFault } from '../../../shared/faults.ts'
import { log } from '../../../shared/log.ts'
import { type Chunk, ChunkReader } from '../../../shared/openai-upstream.ts'
import { estimatePrompt, estimateText } from '../../../shared/tokens.ts'
import { secondsToMidnight } from '../../state/usage/counters.ts'
import { StallWatch } from '../stall.ts'
import { CloudPace } from './pace.ts'
import { CloudQuirks, cloudRequest } from './request.ts'

/** A provider's reasoning model is silent while it thinks. */
const SILENCE_MS = 5 * 60_000
const ACCOUNT_PAUSE_MS = 10 * 60_000
const RATE_PAUSE_MS = 2000
const MAX_REWRITES = 4
/** With less than this left for the answer, the allowance counts as spent. */
const SHORTEST_ANSWER = 256

/** A person's allowance of cloud tokens. */
export interface Purse {
  left(): number
  reserve(tokens: number): { settle(tokens: number): void }
}

/** The OpenAI-compatible provider of the `cloud:` block. */
export class Cloud {
  readonly #config: CloudConfig
  readonly #client: OpenAI
  readonly #pace: CloudPace
  readonly #quirks = new Map<string, CloudQuirks>()

  constructor(config: CloudConfig) {
    this.#config = config
    this.#pace = new CloudPace(config.requestsPerMinute)
    const { baseUrl: baseURL, apiKey } = config
    // The nulls keep the SDK from reading the environment.
    this.#client = new OpenAI({ baseURL, apiKey, organization: null, project: null, maxRetries: 0, logLevel: 'off' })
  }

  /** Reserves the most that the answer could cost, and settles for what it did cost, however it ends. */
  async *answer(chat: Chat, parent: AbortSignal, purse: Purse, stallMs: number): AsyncGenerator<ChatEvent[]> {
    parent.throwIfAborted()
    const prompt = estimatePrompt(chat)
    const wanted = Math.min(chat.maxTokens ?? Infinity, this.#config.maxTokens)
    const maxTokens = Math.min(wanted, purse.left() - prompt)
    if (maxTokens < Math.min(wanted, SHORTEST_ANSWER)) throw allowanceSpent()
    const reservation = purse.reserve(prompt + maxTokens)
    const { controller, detach } = childOf(parent)
    const firstToken = new StallWatch(SILENCE_MS, controller)
    const stall = new StallWatch(stallMs, controller)
    const reader = new ChunkReader()
    let spent = 0
    try {
      this.#pace.take()
      spent = prompt
      firstToken.listen()
      const { chunks, toolName } = await this.#ask(chat, maxTokens, controller.signal).catch((error) => {
        if (error instanceof APIConnectionError || (error instanceof APIError && error.status)) spent = 0
        throw error
      })
      for await (const chunk of chunks) {
        const batch: ChatEvent[] = []
        reader.read(chunk, batch)
        if (!batch.length) continue
        for (const event of batch) spent += 'text' in event ? estimateText(event.text) : 1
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
      if (usage?.prompt) spent = usage.prompt + usage.completion
      yield last.map((event) => (event.type === 'call' ? { ...event, name: toolName(event.name) } : event))
    } catch (error) {
      throw controller.signal.aborted ? toFault(controller.signal.reason) : this.#faultOf(error)
    } finally {
      firstToken.end()
      stall.end()
      detach()
      reservation.settle(spent)
    }
  }

  async #ask(chat: Chat, maxTokens: number, signal: AbortSignal) {
    const quirks = this.#quirks.get(chat.model) ?? new CloudQuirks(chat.model)
    this.#quirks.set(chat.model, quirks)
    for (let rewrites = 0; ; rewrites++) {
      const { body, toolName } = cloudRequest(chat, maxTokens, quirks, this.#config.params)
      try {
        const params = body as unknown as OpenAI.ChatCompletionCreateParamsStreaming
        const chunks: AsyncIterable<Chunk> = await this.#client.chat.completions.create(params, { signal })
        return { chunks, toolName }
      } catch (error) {
        const refused = error instanceof APIError && (error.status === 400 || error.status === 422)
        if (!refused || rewrites >= MAX_REWRITES || !quirks.learn(`${error.param} ${error.message}`, body)) throw error
        this.#pace.take()
      }
    }
  }

  #faultOf(error: unknown): Fault {
    if (error instanceof Fault) return error
    if (!(error instanceof APIError) || error instanceof APIConnectionError)
      return new Fault('cloud_error', 'The connection to the cloud provider failed.')
    const { status, code, type, headers } = error
    log.warn('the cloud provider answered {status}', { status })
    // These messages are ours, since the provider's may quote the key.
    if (status === 401) return this.#pace.pause(ACCOUNT_PAUSE_MS, 'The cloud provider refused the key in cloud.apiKey.')
    if (status === 402 || type === 'insufficient_quota' || code === 'insufficient_quota')
      return this.#pace.pause(ACCOUNT_PAUSE_MS, 'The account at the cloud provider is out of credit.')
    const wait = retryAfterMs(headers) ?? (status === 429 ? RATE_PAUSE_MS : undefined)
    if (wait !== undefined) return this.#pace.pause(wait, 'The cloud provider asked us to wait.')
    if (code === 'context_length_exceeded') return new Fault('context_length_exceeded')
    const message = `The cloud provider answered: ${error.message.replaceAll(this.#config.apiKey, '[key]')}`
    return new Fault(status === 400 ? 'bad_request' : 'cloud_error', message)
  }
}

function allowanceSpent(): Fault {
  return new Fault('quota_exceeded', "What is left of today's cloud allowance is too little for this request.", {
    retryAfter: secondsToMidnight(),
  })
}

/** Retry-After holds seconds or a date. */
function retryAfterMs(headers: Headers | undefined): number | undefined {
  const text = headers?.get('retry-after') ?? ''
  const ms = Number(headers?.get('retry-after-ms')) || Number(text) * 1000 || Date.parse(text) - Date.now()
  return ms > 0 ? ms : undefined
}
