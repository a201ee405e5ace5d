// Built on node:http, which sets no time-outs, so a long prefill is safe. It also keeps the idle daemon small:
// undici's WebAssembly parser alone takes about 20 MB.
import type { Agent, IncomingMessage, RequestOptions } from 'node:http'
import { urlToHttpOptions } from 'node:url'
import type * as z from 'zod'
import { onAbort } from '../../shared/abort.ts'
import { Fault } from '../../shared/faults.ts'
import { type Transport, transportFor } from '../http.ts'
import { engineFault, parseReply } from './errors.ts'

/** Below the five seconds after which most engines close an idle connection, so that no request meets that close. */
const IDLE_CONNECTION_MS = 4000
/** What is not being read then gathers in the kernel, where it costs nothing. */
const UNBUFFERED = { readableHighWaterMark: 1 }
const PROBE_MS = 5000
const CLOSED_BY_PEER = ['ECONNRESET', 'EPIPE', 'ECONNABORTED']
/** Characters of one whole reply, or of one line of a stream. */
export const LONGEST_REPLY = 64 * 1024 * 1024

export interface EngineAddress {
  url: string
  apiKey?: string
}

/** Pieces go out in one write, without being copied together. */
export type Body = string | Uint8Array[]

/** Kept-alive HTTP to one engine. */
export class EngineClient {
  /** Without `/v1` or a closing slash. */
  readonly url: string
  readonly #transport: Transport
  readonly #keptAlive: Agent
  readonly #singleUse: Agent
  readonly #options: RequestOptions
  readonly #basePath: string
  #closed = false

  constructor({ url, apiKey }: EngineAddress) {
    const address = new URL(url)
    const { hostname, port, auth } = urlToHttpOptions(address)
    this.#basePath = address.pathname.replace(/(\/v1)?\/*$/, '')
    this.url = address.origin + this.#basePath
    this.#transport = transportFor(address)
    this.#keptAlive = new this.#transport.Agent({ keepAlive: true, timeout: IDLE_CONNECTION_MS, ...UNBUFFERED })
    this.#singleUse = new this.#transport.Agent({ keepAlive: false })
    const headers = { 'content-type': 'application/json', ...(apiKey && { authorization: `Bearer ${apiKey}` }) }
    this.#options = { hostname, port, auth, headers }
  }

  /** Resolves at the headers of a successful response. Without a body it is a GET. */
  async open(path: string, body: Body | undefined, signal: AbortSignal): Promise<IncomingMessage> {
    const response = await this.#send(path, body, signal)
    if (response.statusCode === 200) return response
    throw engineFault(jsonOrText(await readText(response)), response.statusCode)
  }

  async json<T>(path: string, body: object | undefined, signal: AbortSignal): Promise<T> {
    return parseReply(await readText(await this.open(path, body && JSON.stringify(body), signal)))
  }

  /** A quick question, to which any status is an answer. */
  async probe(path: string, body?: object) {
    const response = await this.#send(path, body && JSON.stringify(body), AbortSignal.timeout(PROBE_MS))
    return {
      status: response.statusCode,
      server: response.headers.server?.toString(),
      body: jsonOrText(await readText(response)),
    }
  }

  /** Undefined if the engine answers with anything but that shape. */
  async ask<T>(shape: z.ZodType<T>, path: string, body?: object): Promise<T | undefined> {
    const answer = await this.probe(path, body)
    return answer.status === 200 ? shape.safeParse(answer.body).data : undefined
  }

  close(): void {
    this.#closed = true
    this.#keptAlive.destroy()
    this.#singleUse.destroy()
  }

  /**
   * An engine may close a connection that it said it would keep, as llama-server's router does after each reply that it
   * relays. A request that meets such a connection before any response is sent once more, on a new one.
   */
  #send(path: string, body: Body | undefined, signal: AbortSignal, agent = this.#keptAlive): Promise<IncomingMessage> {
    return new Promise((resolve, reject) => {
      const options = { ...this.#options, agent, path: this.#basePath + path, method: body ? 'POST' : 'GET' }
      let answered = false
      const request = this.#transport.request(options, (response) => {
        answered = true
        resolve(response.setEncoding('utf8'))
      })
      const stopListening = onAbort(signal, () => request.destroy())
      request.on('close', stopListening).on('error', (cause: NodeJS.ErrnoException) => {
        const wasStale = request.reusedSocket && !answered && CLOSED_BY_PEER.includes(cause.code ?? '')
        if (wasStale && !signal.aborted && !this.#closed)
          return resolve(this.#send(path, body, signal, this.#singleUse))
        const why = signal.aborted ? 'no answer in time' : cause.code
        reject(new Fault('engine_unavailable', `The engine can't be reached (${why}).`, { cause }))
      })
      if (!Array.isArray(body)) return void request.end(body)
      request.setHeader(
        'content-length',
        body.reduce((sum, piece) => sum + piece.length, 0),
      )
      for (const piece of body) request.write(piece)
      request.end()
    })
  }
}

/** Hands over the text of each read. Leaving early, by a throw in `take`, closes the connection. */
export function eachRead(response: IncomingMessage, take: (text: string) => Promise<void> | undefined): Promise<void> {
  // Events cost a good deal less for each token than an async iterator does.
  return new Promise((resolve, reject) => {
    let paused: Promise<void> | undefined
    const read = () => {
      try {
        while (!paused) {
          const text = response.read()
          if (text === null) return
          paused = take(text)?.then(() => {
            paused = undefined
            read()
          })
        }
      } catch (cause) {
        reject(cause instanceof Fault ? cause : new Fault('engine_error', undefined, { cause }))
        response.off('readable', read).destroy()
      }
    }
    const onClose = () => response.readableEnded || reject(new Fault('incomplete'))
    if (response.destroyed) onClose()
    response.on('readable', read).on('end', resolve).on('close', onClose)
  })
}

export async function readText(response: IncomingMessage): Promise<string> {
  let whole = ''
  await eachRead(response, (text) => {
    whole += text
    if (whole.length > LONGEST_REPLY) throw tooLong()
  })
  return whole
}

export const tooLong = () => new Fault('engine_error', 'The engine sent more than 64 MB in one piece.')

function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return text
  }
}
