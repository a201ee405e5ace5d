import { type CallEvent, type ChatEvent, type FinishEvent, type Reply, reportOf } from '../../../../shared/events.ts'
import type { Fault } from '../../../../shared/faults.ts'
import { argumentsObject } from '../../../../shared/json.ts'
import type { Dialect } from '../dialect.ts'
import { type OllamaRequest, readChat, readGenerate } from './request.ts'

/** Where an endpoint puts what the model said. */
type Said = (text: string, thinking?: string, calls?: object[]) => object

export const ollamaError = ({ message, code, details }: Fault) => ({ error: message, code, hearthgate: details.report })

/** Never zero, since clients divide by it. */
export const nanosecondsSince = (start: number) => Math.max(1, Math.round((performance.now() - start) * 1e6))

const line = (value: object) => `${JSON.stringify(value)}\n`

const callOf = (call: CallEvent, index: number) => ({
  id: call.id,
  function: { index, name: call.name, arguments: argumentsObject(call.arguments) },
})

function ollamaDialect(read: (body: unknown) => OllamaRequest, said: Said): Dialect {
  function parse(body: unknown) {
    const { chat, stream } = read(body)
    const began = performance.now()
    let firstToken: number | undefined
    let calls = 0
    let { model } = chat
    const head = () => ({ model, created_at: new Date().toISOString() })
    const piece: (...parts: Parameters<Said>) => string = (...parts) =>
      line({ ...head(), ...said(...parts), done: false })

    function last(content: object, finish: FinishEvent) {
      const total = nanosecondsSince(began)
      const writing = nanosecondsSince(firstToken ?? began)
      return {
        ...head(),
        ...content,
        done: true,
        done_reason: !chat.messages.length ? 'load' : finish.reason === 'length' ? 'length' : 'stop',
        total_duration: total,
        load_duration: 0,
        prompt_eval_count: finish.usage.prompt,
        prompt_eval_duration: firstToken === undefined ? total : Math.max(1, total - writing),
        eval_count: finish.usage.completion,
        eval_duration: writing,
        hearthgate: reportOf(finish),
      }
    }

    function encode(event: ChatEvent): string {
      if (event.type === 'status') return ''
      firstToken ??= performance.now()
      if (event.type === 'text') return piece(event.text)
      if (event.type === 'reasoning') return piece('', event.text)
      if (event.type === 'call') return piece('', undefined, [callOf(event, calls++)])
      return event.type === 'finish' ? line(last(said(''), event)) : ''
    }

    return {
      chat,
      stream,
      encode,
      nameModel: (name: string) => {
        model = name
      },
      reply: ({ text, reasoning, calls, finish }: Reply) =>
        last(said(text, reasoning || undefined, calls.length ? calls.map(callOf) : undefined), finish),
      // A blank line would crash Ollama's Python SDK.
      keepAlive: () => piece(''),
      fail: (fault: Fault) => line(ollamaError(fault)),
    }
  }
  return { name: 'ollama', streamType: 'application/x-ndjson', parse }
}

export const ollamaChat = ollamaDialect(readChat, (content, thinking, tool_calls) => ({
  message: { role: 'assistant', content, thinking, tool_calls },
}))

export const ollamaGenerate = ollamaDialect(readGenerate, (response, thinking) => ({ response, thinking }))
