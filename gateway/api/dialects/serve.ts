import type { Context } from 'hono'
import type { Embeddings, EmbedRequest } from '../../../shared/embeddings.ts'
import { type ChatEvent, collect, reportOf } from '../../../shared/events.ts'
import { toFault } from '../../../shared/faults.ts'
import { logFault } from '../../../shared/log.ts'
import type { Answering } from '../../answer.ts'
import type { Planner } from '../../plan/planner.ts'
import { admitted } from '../admission.ts'
import { holdOf } from '../http/draw.ts'
import type { AppEnv } from '../http/env.ts'
import { jsonResponse } from '../http/errors.ts'
import { originOf } from '../http/origin.ts'
import { openStream, type Stream } from '../http/stream.ts'
import { whileConnected } from '../http/while-connected.ts'
import { startPreparing } from '../preparing.ts'
import { asksModel } from '../refusals.ts'
import type { Dialect, Exchange } from './dialect.ts'
import { requestOptions } from './request-options.ts'

const ROUTE_HEADER = 'x-hearthgate-route'
/** A stream's headers wait this long for a first token, so that early failures get a real status. */
const HEADER_WAIT_MS = 1000
/** A vector of 1,024 numbers. */
const BYTES_A_VECTOR = 4 * 1024

/** What the client APIs are served with. */
export interface Inference {
  planner: Planner
  answer: Answering
}

export function serveChat(
  c: Context<AppEnv>,
  { planner, answer }: Inference,
  dialect: Dialect,
  exchange: Exchange,
): Promise<Response> {
  const { chat } = exchange
  asksModel(c, dialect.name, 'chat', chat.model)
  const options = { ...requestOptions(c, exchange), api: dialect.name, origin: originOf(c) }
  const plan = planner.chat(c.var.caller, chat, options)
  if (options.prepares) return Promise.resolve(startPreparing(c, answer, plan, chat))
  if (!plan.standIns.length) exchange.nameModel(chat.model)
  return new Promise((respond, refuse) => {
    whileConnected(c, async (signal) => {
      const { limitHeaders, events } = await admitted(answer.chat(plan)(chat, signal))
      if (exchange.stream) return stream(c, dialect, exchange, limitHeaders, events, plan.interactive, respond)
      const reply = await collect(events)
      const { route, model = chat.model } = reportOf(reply.finish)
      exchange.nameModel(model)
      respond(jsonResponse(exchange.reply(reply), { ...limitHeaders, [ROUTE_HEADER]: String(route) }))
    }).catch(refuse)
  })
}

/** Calls `respond` at the first token or after the wait. A fault before that is thrown; a later one goes in band. */
async function stream(
  c: Context<AppEnv>,
  dialect: Dialect,
  exchange: Exchange,
  headers: Record<string, string>,
  events: AsyncIterable<ChatEvent[]>,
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
    if (event.status.state === 'answering') {
      headers[ROUTE_HEADER] = String(event.status.route)
      exchange.nameModel(event.status.model ?? exchange.chat.model)
    }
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
  { planner, answer }: Inference,
  api: string,
  request: EmbedRequest,
  reply: (embeddings: Embeddings) => unknown,
): Promise<Response> {
  asksModel(c, api, 'embed', request.model)
  const plan = planner.embed(c.var.caller, request, api)
  holdOf(c).growTo(request.inputs.length * BYTES_A_VECTOR)
  const { limitHeaders, result } = request.inputs.length
    ? await whileConnected(c, (signal) => answer.embed(plan, request, signal))
    : { limitHeaders: {}, result: { vectors: [], tokens: 0 } }
  return jsonResponse(reply(result), { ...limitHeaders, [ROUTE_HEADER]: 'local' })
}
