import OpenAI from 'openai'
import { MODEL } from './engine.ts'

/** Somebody with a key. */
export class Client {
  readonly url: string
  readonly key: string
  readonly id: string
  readonly openai: OpenAI

  constructor(url: string, key: string, id = '') {
    this.url = url
    this.key = key
    this.id = id
    this.openai = new OpenAI({ baseURL: `${url}/v1`, apiKey: key, maxRetries: 0 })
  }

  /** Sends `body` as JSON, unless it is text already. */
  request(method: string, path: string, body?: unknown, init: RequestInit = {}): Promise<Response> {
    return fetch(this.url + path, {
      method,
      body: typeof body === 'string' ? body : JSON.stringify(body),
      ...init,
      headers: { authorization: `Bearer ${this.key}`, 'content-type': 'application/json', ...init.headers },
    })
  }

  get(path: string, init?: RequestInit): Promise<Response> {
    return this.request('GET', path, undefined, init)
  }

  post(path: string, body: unknown = {}, init?: RequestInit): Promise<Response> {
    return this.request('POST', path, body, init)
  }

  /** The parsed reply of a request that must succeed. */
  async json(method: string, path: string, body?: unknown) {
    const response = await this.request(method, path, body)
    const text = await response.text()
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`)
    return text ? JSON.parse(text) : undefined
  }

  /** One question to Chat Completions, as the raw response. */
  chat(question: string, fields: object = {}, init?: RequestInit): Promise<Response> {
    return this.post('/v1/chat/completions', { ...asking(question), ...fields }, init)
  }

  /** The text of the answer to one question, through the official SDK. */
  async ask(question: string, fields: object = {}): Promise<string | null> {
    const { choices } = await this.openai.chat.completions.create({ ...asking(question), ...fields })
    return choices[0].message.content
  }
}

export const asking = (content: string) => ({ model: MODEL, messages: [{ role: 'user' as const, content }] })

/** Reads a Chat Completions stream to its end. `error` is what the SDK would throw. */
export async function streamed(
  client: Client,
  question: string,
  fields: object = {},
  options: object = {},
  onChunk = (_) => {},
) {
  const result = { text: '', statuses: [], report: undefined, finish: undefined, error: undefined }
  try {
    for await (const chunk of await client.openai.chat.completions.create(
      { ...asking(question), stream: true, ...fields },
      options,
    )) {
      result.text += chunk.choices[0]?.delta.content ?? ''
      result.finish = chunk.choices[0]?.finish_reason ?? result.finish
      if (chunk.hearthgate?.status) result.statuses.push(chunk.hearthgate.status)
      else result.report = chunk.hearthgate ?? result.report
      await onChunk(chunk)
    }
  } catch (error) {
    result.error = error
  }
  return result
}

export const WITH_EVENTS = { headers: { 'x-hearthgate-events': '1' } }
