import type { Context } from 'hono'
import type { ModelListing } from '../../../shared/api/models.ts'
import { Fault } from '../../../shared/faults.ts'
import type { AppEnv } from '../http/env.ts'
import { readJsonBody } from '../http/json.ts'
import { asksModel } from '../refusals.ts'
import type { Dialect } from './dialect.ts'
import { withReceivedBytes } from './received.ts'
import { type Inference, serveChat } from './serve.ts'

/** Runs once the caller is known. A fault that it throws is answered in its API's shape. */
export type Handler = (c: Context<AppEnv>, inference: Inference) => Response | Promise<Response>

export type Endpoint = [method: 'GET' | 'POST' | 'ALL', path: string, handler: Handler]

/** One vendor's API. */
export interface Api {
  /** The body of an error response. */
  error(fault: Fault): unknown
  /** A request without this header is left to the next API. */
  onlyWithHeader?: string
  routes: Endpoint[]
}

export const chatIn =
  (dialect: Dialect, parseJson?: (text: string) => unknown): Handler =>
  async (c, inference) => {
    asksModel(c, dialect.name, 'chat')
    const body = await readJsonBody(c, parseJson)
    const exchange = dialect.parse(body.value)
    return serveChat(c, inference, dialect, { ...exchange, chat: withReceivedBytes(exchange.chat, body) })
  }

export const modelRoutes = (
  all: (models: ModelListing[]) => object,
  one: (model: ModelListing) => object,
): Endpoint[] => [
  ['GET', '/v1/models', (c, inference) => c.json(all(inference.planner.listings(c.var.caller)))],
  // A name may hold slashes.
  [
    'GET',
    '/v1/models/:name{.+}',
    (c, inference) => c.json(one(inference.planner.listing(c.var.caller, c.req.param('name') ?? ''))),
  ],
]

export const notFound: Handler = () => {
  throw new Fault('not_found')
}
