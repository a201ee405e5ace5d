import type { Context } from 'hono'
import type { Fault } from '../../shared/faults.ts'
import type { Inference } from '../pipeline/inference.ts'
import type { AppEnv } from '../services.ts'

/** Runs once the caller is known. A fault that it throws is answered in its API's shape. */
export type Handler = (c: Context<AppEnv>, inference: Inference) => Response | Promise<Response>

/** One vendor's API. */
export interface Api {
  /** The body of an error response. */
  error(fault: Fault): unknown
  routes: [method: 'GET' | 'POST' | 'ALL', path: string, handler: Handler][]
}
