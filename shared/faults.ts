import type { MessageValues, NamesIn } from './language.ts'
import type { Report } from './report.ts'

/** Each way to fail: its HTTP status, whether another host or the cloud may take over, and its usual message. */
const FAULTS = {
  bad_request: [400, false, 'The request is not valid.'],
  unauthorized: [401, false, 'The key is missing, wrong or revoked.'],
  forbidden: [403, false, 'You are not allowed to do that.'],
  not_found: [404, false, 'There is nothing at this address.'],
  model_not_found: [404, false, 'There is no such model.'],
  upload_stalled: [408, false, 'The request body stopped arriving.'],
  conflict: [409, false, 'That has already been done.'],
  expired: [410, false, 'That has expired or was already used.'],
  too_large: [413, false, 'The request is too large.'],
  too_much_work: [
    422,
    false,
    "The request's schemas or the model's reply take too much work to check. Simplify the schemas.",
  ],
  unreadable_document: [422, false, "The document can't be read."],
  unfinished: [424, false, 'The assistant could not finish its work.'],
  rate_limited: [429, false, 'Too many requests.'],
  quota_exceeded: [429, false, "Today's allowance is used up."],
  cancelled: [499, false, 'The request was cancelled.'],

  context_length_exceeded: [400, true, "The prompt is longer than the model's context."],
  unsupported: [400, true, "The model can't do that."],
  invalid_tool_call: [422, true, 'The model did not make a valid tool call.'],
  invalid_output: [422, true, 'The model did not answer in the requested form.'],
  queue_full: [429, true, 'Too many requests are waiting.'],
  engine_error: [502, true, 'The engine failed.'],
  engine_parse_error: [502, true, "The engine could not parse the model's output."],
  incomplete: [502, true, 'The answer broke off before its end.'],
  protocol_error: [502, true, 'The other end of the tunnel broke the protocol.'],
  engine_unavailable: [503, true, 'The engine is not running.'],
  host_offline: [503, true, 'The machine that has this model is offline.'],
  stalled: [504, true, 'The engine stopped making progress.'],

  cloud_error: [502, false, 'The cloud provider failed.'],
  cloud_unavailable: [503, false, "The cloud provider can't be used now."],
  tool_error: [502, false, 'The tool server failed.'],
  tool_unavailable: [503, false, 'The tool server is not running.'],
  overloaded: [503, false, 'The gateway is holding too much data. Try again shortly.'],
  shutting_down: [503, false, 'The gateway is shutting down.'],
  gateway_restarted: [503, false, 'Cloudflare restarted the gateway, or it is overloaded. Try again shortly.'],
  storage_failed: [507, false, "The gateway can't write to its storage. Is the disk full?"],
  /** A mistake in config, arguments or surroundings, which the CLI prints as one line. */
  setup: [500, false, 'hearthgate is not set up.'],
  internal: [500, false, 'Something went wrong inside hearthgate.'],
} as const

export type FaultCode = keyof typeof FAULTS

/** A fault as the web app gets and stores it. Each code names a message, which the values fill in. */
export interface Problem {
  code: NamesIn<'problem'>
  values?: MessageValues
}

export interface FaultDetails {
  /** For people, where the fault's own code says too little. */
  problem?: Problem['code']
  values?: MessageValues
  /** The request field at fault. */
  param?: string
  /** Seconds. */
  retryAfter?: number
  headers?: Record<string, string>
  /** Set if the prompt had left the house, or an assistant had begun its receipt. */
  report?: Report
  /** The caller can mend this itself, so nobody else takes the request over. */
  isFinal?: boolean
  cause?: unknown
}

/** A message may quote a prompt or a model's output, so it goes to the caller, and only `code` goes to logs. */
export class Fault extends Error {
  readonly code: FaultCode
  readonly details: FaultDetails

  constructor(code: FaultCode, message: string = FAULTS[code][2], details: FaultDetails = {}) {
    super(message, { cause: details.cause })
    this.code = code
    this.details = details
  }

  get status(): number {
    return FAULTS[this.code][0]
  }

  get problem(): Problem {
    const { problem = this.code, values } = this.details
    return { code: problem, values }
  }

  get mayFailOver(): boolean {
    return FAULTS[this.code][1] && !this.details.isFinal
  }
}

export const isFaultCode = (code: unknown): code is FaultCode => typeof code === 'string' && Object.hasOwn(FAULTS, code)

export function toFault(error: unknown): Fault {
  if (error instanceof Fault) return error
  const aborted = error instanceof Error && error.name === 'AbortError'
  return new Fault(aborted ? 'cancelled' : 'internal', undefined, { cause: error })
}
