import type { ServerResponse } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'

export const sendJson = (response: ServerResponse, status: number, value: unknown, headers = {}) =>
  void response.writeHead(status, { ...headers, 'content-type': 'application/json' }).end(JSON.stringify(value))

let callCount = 0

/** What a script writes its answer with. An answer that is still open when its script returns is finished normally. */
export class ScriptedAnswer {
  /** Reported at the end. Each text or reasoning piece counts as one token; a script may set other figures. */
  usage: { prompt: number; completion: number; cached?: number }
  /** Settles when the answer has been sent or the caller has left. */
  readonly closed: Promise<void>
  readonly #response: ServerResponse
  readonly #body
  readonly #whole = { content: '', reasoning_content: '', tool_calls: [] }
  #over = false

  constructor(response: ServerResponse, body, promptTokens: number) {
    this.#response = response
    this.#body = body
    this.usage = { prompt: promptTokens, completion: 0 }
    this.closed = new Promise((resolve) => response.once('close', resolve))
  }

  /** The caller left before the script ended the answer. */
  get cancelled(): boolean {
    return this.#response.destroyed && !this.#over
  }

  text(...pieces: string[]): this {
    return this.#tokens('content', pieces)
  }

  reasoning(...pieces: string[]): this {
    return this.#tokens('reasoning_content', pieces)
  }

  /** One piece every `gapMs`, never faster than the caller reads. Stops early when the caller leaves. */
  async pace(pieces: Iterable<string>, gapMs = 0, kind: 'text' | 'reasoning' = 'text'): Promise<void> {
    for (const piece of pieces) {
      if (this.cancelled) return
      this[kind](piece)
      if (gapMs) await sleep(gapMs)
      if (this.#response.writableNeedDrain) await this.#drained()
    }
  }

  /** A tool call, its arguments sent in fragments. Text is sent as it is, so it may be broken JSON. */
  call(name: string, input: string | object = {}, { id = `call_${++callCount}`, fragment = 12 } = {}): this {
    const text = typeof input === 'string' ? input : JSON.stringify(input)
    const index = this.#whole.tool_calls.push({ id, type: 'function', function: { name, arguments: text } }) - 1
    this.delta({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] })
    const characters = [...text]
    for (let at = 0; at < characters.length; at += fragment) {
      this.delta({ tool_calls: [{ index, function: { arguments: characters.slice(at, at + fragment).join('') } }] })
      this.usage.completion++
    }
    return this
  }

  delta(delta: { content?: string; [field: string]: unknown }, reason: string | null = null): this {
    const piece = this.#body.messages ? { delta } : { text: delta.content ?? '' }
    return this.chunk({ choices: [{ index: 0, ...piece, finish_reason: reason }] })
  }

  /** Any chunk, such as `{ error }`. */
  chunk(fields: object): this {
    if (!this.#body.stream) return this
    return this.raw(`data: ${JSON.stringify(this.#envelope('chat.completion.chunk', fields))}\n\n`)
  }

  /** Bytes for the event stream, as they are. */
  raw(bytes: string | Uint8Array): this {
    if (this.#over || this.cancelled) return this
    if (!this.#response.headersSent) this.#response.writeHead(200, { 'content-type': 'text/event-stream' })
    this.#response.write(bytes)
    return this
  }

  finish(reason = this.#whole.tool_calls.length ? 'tool_calls' : 'stop'): void {
    const { prompt, completion, cached } = this.usage
    const usage = {
      prompt_tokens: prompt,
      completion_tokens: completion,
      total_tokens: prompt + completion,
      ...(cached !== undefined && { prompt_tokens_details: { cached_tokens: cached } }),
    }
    if (!this.#body.stream) {
      this.json(this.#collected(reason, usage))
      return
    }
    this.delta({}, reason)
    if (this.#body.stream_options?.include_usage) this.chunk({ choices: [], usage })
    this.raw('data: [DONE]\n\n').cutShort()
  }

  /** An HTTP error in place of an answer. Text is wrapped in OpenAI's error shape; an object is the whole body. */
  refuse(status: number, error: string | object = 'scripted failure', headers = {}): void {
    this.json(typeof error === 'string' ? { error: { message: error } } : error, status, headers)
  }

  json(body: object, status = 200, headers = {}): void {
    this.#end(() => sendJson(this.#response, status, body, headers))
  }

  /** Ends the HTTP response in good order, with no finish reason and no terminal marker. */
  cutShort(): void {
    this.#end(() => this.#response.end())
  }

  /** Drops the connection, after what was written so far. */
  die(): void {
    this.#end(() => this.#response.socket?.destroySoon())
  }

  /** Says nothing more until the caller leaves. Return or await it. */
  hang(): Promise<void> {
    return this.closed
  }

  #tokens(field: 'content' | 'reasoning_content', pieces: string[]): this {
    for (const piece of pieces) {
      if (!this.#body.stream) this.#whole[field] += piece
      this.usage.completion++
      this.delta({ [field]: piece })
    }
    return this
  }

  #drained(): Promise<void> {
    return new Promise((resolve) => {
      const done = () => {
        this.#response.off('drain', done).off('close', done)
        resolve()
      }
      this.#response.on('drain', done).on('close', done)
    })
  }

  #end(how: () => void): void {
    if (this.#over || this.cancelled) return
    this.#over = true
    how()
  }

  #envelope(chatObject: string, fields: object) {
    const { messages, model } = this.#body
    return { id: 'scripted', object: messages ? chatObject : 'text_completion', created: 0, model, ...fields }
  }

  #collected(reason: string, usage: object) {
    const said = Object.fromEntries(Object.entries(this.#whole).filter(([, value]) => value.length))
    const message = { role: 'assistant', content: null, ...said }
    const piece = this.#body.messages ? { message } : { text: this.#whole.content }
    return this.#envelope('chat.completion', { choices: [{ index: 0, ...piece, finish_reason: reason }], usage })
  }
}
