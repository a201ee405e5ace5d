// Engines report failures in prose, under statuses that often mislead. This is the one place that reads that prose.
import { Fault, type FaultCode } from '../../shared/faults.ts'

const LONGEST_MESSAGE = 64 * 1024

/** The first match wins. Parse errors come first, because they quote the model, which may have written anything. */
const WORDINGS: [RegExp, FaultCode, param?: string][] = [
  [/^(failed to parse (input at|json|xml)|error parsing tool call|xml syntax error)/i, 'engine_parse_error'],
  [/^(invalid character '|unexpected end of JSON)|output that does not match the expected/, 'engine_parse_error'],
  // llama-server's slots ran out of the context that they share. The prompt itself fits.
  [/^context size has been exceeded/i, 'engine_error'],
  [/(exceed|maximum|greater than|longer than|overflow).{0,80}(context|model length)/i, 'context_length_exceeded'],
  [/context.{0,40}(exceeded|overflow)|too large to process|larger than the max context/i, 'context_length_exceeded'],
  [/max_?(completion_)?tokens.{0,30}too large|MAX_KV_SIZE/i, 'context_length_exceeded'],
  [/(cannot fit|leaves no room|must fit|could not reach|needs more) .{0,70}context/i, 'context_length_exceeded'],
  [/not support (tool|function)|enable-auto-tool-choice|tool-call-parser|requires --jinja/i, 'unsupported', 'tools'],
  [/not support (think|reasoning)|think value .{0,20}not supported/i, 'unsupported', 'think'],
  [/grammar|response_format|json.schema|required for format|invalid format/i, 'unsupported', 'format'],
  [/not support (insert|infill)|(suffix|infill) is not (currently )?supported/i, 'unsupported', 'suffix'],
  [/not support (image|vision)|image input|not a multimodal|only 'text' content/i, 'unsupported', 'messages'],
  [/cannot identify image file/i, 'bad_request', 'image'],
  [/not support (the )?(chat|generate|embed|completion)/i, 'unsupported', 'model'],
  [/^option ".*" must be|unsupported value: NaN|^failed to parse tool call arguments/i, 'bad_request'],
  [/model.{0,200}(not found|does not exist)/i, 'model_not_found'],
  [/^(loading model|model not loaded)/i, 'engine_unavailable'],
]

/** What a chat template may object to. */
const OBJECTIONS: [RegExp, param: string][] = [
  [/(reasoning|thinking).(effort|level)|invalid think value/i, 'template.think'],
  [
    /system (message|role|prompt).{0,40}(beginning|first|start|not supported|only)|\b(one|single) system/i,
    'template.system',
  ],
  [/roles must alternate|unexpected role|(first|last) message must/i, 'template.roles'],
  [/(unexpected message|unknown) role|roles are supported|no user query found|TemplateError/i, 'template'],
]

/** Only llama-server marks a template's own words. Elsewhere they open the message, ahead of any request that it quotes. */
function objectionIn(message: string): string | undefined {
  const marked = /Jinja Exception: (.{0,400})/.exec(message)?.[1]
  const words = marked ?? /^[^{[\n]{0,200}/.exec(message)?.[0] ?? ''
  return OBJECTIONS.find(([wording]) => wording.test(words))?.[1] ?? (marked && 'template')
}

const STATUSES: Record<number, FaultCode> = {
  400: 'bad_request',
  413: 'too_large',
  422: 'bad_request',
  429: 'engine_unavailable',
  501: 'unsupported',
  503: 'engine_unavailable',
}

/** Digs the text out of `{error: "..."}`, `{error: {message}}`, `{detail}` and the like. */
function messageOf(body: unknown): string {
  if (typeof body === 'string') return body
  const { error, message, detail } = (body ?? {}) as Record<string, unknown>
  const inner = error ?? message ?? detail
  return inner ? messageOf(inner) : JSON.stringify(body)
}

/** `status` is unset for an error in mid-stream. */
export function engineFault(body: unknown, status?: number): Fault {
  if (status === 401 || status === 403)
    return new Fault('engine_unavailable', 'The engine refused the daemon: set its apiKey under daemon.engines.')
  const message = messageOf(body).trim().slice(0, LONGEST_MESSAGE) || `The engine answered with HTTP ${status}.`
  const opening = message.slice(0, 400)
  const [, code, param] = WORDINGS.find(([wording]) => wording.test(opening)) ?? []
  const objection = code !== 'engine_parse_error' && objectionIn(message)
  if (objection) return new Fault('unsupported', message, { param: objection })
  return new Fault(code ?? STATUSES[status ?? 0] ?? 'engine_error', message, { param })
}

/** Parses one chunk or reply, and throws if it is an error. */
export function parseReply<T>(text: string): T {
  let value: T & { error?: unknown }
  try {
    value = JSON.parse(text)
  } catch {
    throw new Fault('engine_error', 'The engine sent something that is not JSON.')
  }
  if (value === null || value.error) throw engineFault(value)
  return value
}
