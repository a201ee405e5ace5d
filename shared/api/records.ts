import type { Route } from '../events.ts'
import type { FaultCode } from '../faults.ts'

/** All that is kept of a request. It holds no text of the prompt or the answer. */
export interface RequestRecord {
  at: number
  userId: string
  identity: string
  api: string
  kind: 'chat' | 'background' | 'embed'
  model: string
  host: string | null
  route: Route | null
  reason: string | null
  fault: FaultCode | null
  queueMs: number | null
  firstTokenMs: number | null
  totalMs: number
  promptTokens: number
  completionTokens: number
  /** What the provider was sent and wrote, lost races included. */
  cloudTokens: number
  repairs: string[]
  shed: number
}
