import type { Context } from 'hono'
import type { Embeddings, EmbedRequest } from '../../../shared/embeddings.ts'
import { type ChatEvent, collect, reportOf } from '../../../shared/events.ts'
import { Fault, toFault } from '../../../shared/faults.ts'
import { logFault } from '../../../shared/log.ts'
import type { Answer, Inference } from '../../answer.ts'
import type { AppEnv } from '../../services.ts'
import { jsonResponse } from '../http/errors.ts'
import { originOf } from '../http/origin.ts'
import { openStream, type Stream } from '../http/stream.ts'
import type { Dialect, Exchange } from './dialect.ts'
import { requestOptions } from './request-options.ts'

const ROUTE_HEADER = 'x-hearthgate-route'
/** A stream's headers wait this long for a first token, so that early failures get a real status. */
const HEADER_WAIT_MS = 1000
const CALLER_LEFT = new Fault('cancelled')

/** Runs `work` with a controller that aborts if the caller leaves before it is done. */
async function whileConnected<T>(c: Context<AppEnv>, work: (stop: AbortController) => Promise<T>): Promise<T> {
  const stop = new AbortController()
  let done = false
  c.env.connection.onClose(() => done || stop.abort(CALLER_LEFT))
  try {
    return await work(stop)
  } finally {
    done = true
  }
}

export function serveChat(
  c: Context<AppEnv>,
  inference: Inference,
  dialect: Dialect,
  exchange: Exchange,
): Promise<Response> {
  const options = { ...requestOptions(c, exchange), api: dialect.name, origin: originOf(c, inference.config) }
  return new Promise((respond, refuse) => {
    whileConnected(c, async (stop) => {
      const answer = inference.chat(c.var.caller, exchange.chat, options, stop)
      if (exchange.stream) return stream(c, dialect, exchange, answer, options.interactive === true, respond)
      const reply = await collect(answer.events)
      respond(jsonResponse(exchange.reply(reply), { ...answer.headers, [ROUTE_HEADER]: reportOf(reply.finish).route }))
    }).catch(refuse)
  })
}

/** Calls `respond` at the first token or after the wait. A fault before that is thrown; a later one goes in band. */
async function stream(
  c: Context<AppEnv>,
  dialect: Dialect,
  exchange: Exchange,
  { headers, events }: Answer,
  withStatus: boolean,
  respond: (response: Response) => void,
): Promise<void> {
  let out: Stream | undefined
  let unsent = ''
  const open = () => {
    clearTimeout(timer)
    out = openStream(c, { contentType: dialect.streamType, headers, keepAlive: () => exchange.keepAlive() })
    respond(out.response)
    return out
  }
  const timer = setTimeout(() => open().write(unsent + exchange.keepAlive()), HEADER_WAIT_MS)
  const encode = (event: ChatEvent) => {
    if (event.type !== 'status') return exchange.encode(event)
    if (event.status.state === 'answering') headers[ROUTE_HEADER] = event.status.route
    return withStatus ? exchange.encode(event) : ''
  }

  try {
    for await (const batch of events) {
      if (out) unsent = ''
      for (const event of batch) unsent += encode(event)
      const blocked = (out ?? (batch.some(isOutput) ? open() : undefined))?.write(unsent)
      if (blocked) await blocked
    }
  } catch (error) {
    if (!out) throw error
    const fault = toFault(error)
    logFault(fault)
    out.write(exchange.fail(fault))
  } finally {
    clearTimeout(timer)
    out?.end()
  }
}

const isOutput = ({ type }: ChatEvent) => type !== 'status' && type !== 'progress'

export async function serveEmbeddings(
  c: Context<AppEnv>,
  inference: Inference,
  api: string,
  request: EmbedRequest,
  reply: (embeddings: Embeddings) => unknown,
): Promise<Response> {
  const { headers, embeddings } = await whileConnected(c, (stop) => inference.embed(c.var.caller, request, api, stop))
  return jsonResponse(reply(embeddings), { ...headers, [ROUTE_HEADER]: 'local' })
}
