import type { Context } from 'hono'
import { Fault } from '../../../shared/faults.ts'
import type { Inference, ModelListing } from '../../answer.ts'
import type { AppEnv } from '../../services.ts'
import { readJson } from '../http/json.ts'
import type { Dialect } from './dialect.ts'
import { serveChat } from './serve.ts'

/** Runs once the caller is known. A fault that it throws is answered in its API's shape. */
export type Handler = (c: Context<AppEnv>, inference: Inference) => Response | Promise<Response>

export type Route = [method: 'GET' | 'POST' | 'ALL', path: string, handler: Handler]

/** One vendor's API. */
export interface Api {
  /** The body of an error response. */
  error(fault: Fault): unknown
  /** A request without this header is left to the next API. */
  onlyWithHeader?: string
  routes: Route[]
}

export const chatIn =
  (dialect: Dialect, parseJson?: (text: string) => unknown): Handler =>
  async (c, inference) =>
    serveChat(c, inference, dialect, dialect.parse(await readJson(c, parseJson)))

export const modelRoutes = (all: (models: ModelListing[]) => object, one: (model: ModelListing) => object): Route[] => [
  ['GET', '/v1/models', (c, inference) => c.json(all(inference.models(c.var.caller)))],
  // A name may hold slashes.
  [
    'GET',
    '/v1/models/:name{.+}',
    (c, inference) => c.json(one(inference.model(c.var.caller, c.req.param('name') ?? ''))),
  ],
]

export const notFound: Handler = () => {
  throw new Fault('not_found')
}
