import { newId } from '../../../../shared/chat.ts'
import { type CallEvent, type FinishEvent, type Reply, reportOf } from '../../../../shared/events.ts'
import type { JsonObject } from '../../../../shared/json.ts'
import { estimateText } from '../../../../shared/tokens.ts'
import type { Prose } from '../common/blocks.ts'
import { unixTime } from '../common/frames.ts'
import { recentTexts } from './recent-texts.ts'
import type { ResponsesRequest } from './request.ts'
import { customInput } from './tools.ts'

const INCOMPLETE: Record<string, string> = { length: 'max_output_tokens', content_filter: 'content_filter' }

/** Reasoning goes out as a summary, the one form that both Codex and the Vercel AI SDK show. */
const PROSE = {
  text: {
    prefix: 'msg_',
    head: { type: 'message', role: 'assistant' },
    parts: 'content',
    part: { type: 'output_text', annotations: [], logprobs: [] },
  },
  reasoning: { prefix: 'rs_', head: { type: 'reasoning' }, parts: 'summary', part: { type: 'summary_text' } },
}

/** An output item of text or reasoning. It has one part. */
class ProseItem {
  readonly id: string
  readonly kind: Prose
  text = ''
  status = 'in_progress'

  constructor(kind: Prose) {
    this.id = newId(PROSE[kind].prefix)
    this.kind = kind
  }

  get part() {
    return { ...PROSE[this.kind].part, text: this.text }
  }

  toJSON() {
    const { head, parts } = PROSE[this.kind]
    return { id: this.id, ...head, status: this.status, [parts]: this.text ? [this.part] : [] }
  }
}

/** The response object, as it grows. */
export class ResponseDraft {
  readonly output: object[] = []
  model: string
  readonly #head = { id: newId('resp_'), object: 'response', created_at: unixTime() }
  readonly #request: ResponsesRequest
  readonly #body: JsonObject

  constructor(request: ResponsesRequest, body: JsonObject) {
    this.#request = request
    this.#body = body
    this.model = request.chat.model
  }

  addProse(kind: Prose): ProseItem {
    const item = new ProseItem(kind)
    this.output.push(item)
    return item
  }

  /** Also returns the name and the value of the item's field that holds the input. */
  addCall(call: CallEvent) {
    const { name = call.name, namespace, custom } = this.#request.offers.get(call.name) ?? {}
    const [type, prefix, field, input] = custom
      ? ['custom_tool_call', 'ctc_', 'input', customInput(call.arguments)]
      : ['function_call', 'fc_', 'arguments', call.arguments]
    const item = { id: newId(prefix), type, status: 'completed', call_id: call.id, name, namespace, [field]: input }
    this.output.push(item)
    return { item, field, input }
  }

  /** It is repeated as the keep-alive, so it leaves out the long fields that only echo the request. */
  snapshot(status = 'in_progress') {
    const { chat } = this.#request
    return {
      ...this.#head,
      status,
      model: this.model,
      output: this.output,
      error: null,
      incomplete_details: null,
      instructions: null,
      tools: [],
      tool_choice: this.#body.tool_choice ?? 'auto',
      parallel_tool_calls: chat.parallelCalls ?? true,
      temperature: chat.params.temperature ?? null,
      top_p: chat.params.top_p ?? null,
      max_output_tokens: chat.maxTokens ?? null,
      metadata: {},
      store: false,
      usage: null,
    }
  }

  finished(finish: FinishEvent) {
    const { instructions = null, tools, metadata, text } = this.#body
    const { prompt, completion, cached = 0 } = finish.usage
    const reason = INCOMPLETE[finish.reason]
    let reasoning = 0
    for (const item of this.output) {
      if (!(item instanceof ProseItem)) continue
      if (item.kind === 'reasoning') reasoning += estimateText(item.text)
      else if (this.#request.store) recentTexts.set(item.id, item.text)
    }
    return {
      ...this.snapshot(reason ? 'incomplete' : 'completed'),
      incomplete_details: reason ? { reason } : null,
      instructions,
      tools: tools ?? [],
      metadata: metadata ?? {},
      text,
      usage: {
        input_tokens: prompt,
        input_tokens_details: { cached_tokens: cached },
        output_tokens: completion,
        output_tokens_details: { reasoning_tokens: Math.min(reasoning, completion) },
        total_tokens: prompt + completion,
      },
      hearthgate: reportOf(finish),
    }
  }

  whole(reply: Reply) {
    for (const kind of ['reasoning', 'text'] as const)
      if (reply[kind]) Object.assign(this.addProse(kind), { text: reply[kind], status: 'completed' })
    for (const call of reply.calls) this.addCall(call)
    return this.finished(reply.finish)
  }
}
