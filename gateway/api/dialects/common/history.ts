import type { Message, ToolCall } from '../../../../shared/chat.ts'
import { checkCallLengths } from '../../../plan/checks.ts'

/**
 * Fills in the ids that a client left out, pairing results with calls by name and then by order.
 * An id comes from the call's place, so it is the same on every turn and the engine's prompt cache holds.
 */
export function linkCalls(messages: Message[]): Message[] {
  let open = new OpenCalls([])
  for (const [place, message] of messages.entries()) {
    checkCallLengths(message)
    if (message.tool_calls) {
      for (const [index, call] of message.tool_calls.entries()) call.id ||= `call_${place}_${index}`
      open = new OpenCalls(message.tool_calls)
    } else if (message.role === 'tool') {
      const call = open.answer(message)
      message.tool_call_id ||= call?.id ?? `call_${place}`
    }
  }
  return messages
}

/** One reply's calls that have no result yet. Each list has its next call last, and passes over a call only once. */
class OpenCalls {
  readonly #all: ToolCall[]
  readonly #byId: Map<string | undefined, ToolCall[]>
  readonly #byName: Map<string | undefined, ToolCall[]>
  readonly #answered = new Set<ToolCall>()

  constructor(calls: ToolCall[]) {
    this.#all = calls.toReversed()
    this.#byId = Map.groupBy(this.#all, ({ id }) => id)
    this.#byName = Map.groupBy(this.#all, (call) => call.function.name)
  }

  answer({ tool_call_id: id, name }: Message): ToolCall | undefined {
    const call = this.#next(id ? this.#byId.get(id) : this.#byName.get(name)) ?? this.#next(this.#all)
    if (call) this.#answered.add(call)
    return call
  }

  #next(calls: ToolCall[] = []): ToolCall | undefined {
    let call = calls.pop()
    while (call && this.#answered.has(call)) call = calls.pop()
    return call
  }
}
