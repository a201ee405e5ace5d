// Each official SDK behind one small interface, always through its own stream helper.
import { createAnthropic } from '@ai-sdk/anthropic'
import { createOpenAI } from '@ai-sdk/openai'
import { createOpenAICompatible } from '@ai-sdk/openai-compatible'
import Anthropic from '@anthropic-ai/sdk'
import { jsonSchema, streamText } from 'ai'
import { Ollama } from 'ollama'
import { MODEL as model } from '../support/engine.ts'
import { FORECAST } from '../support/tools.ts'

const { name, parameters } = FORECAST.function

/** `turn` returns the text, the calls, what to add to the history, and how to word the calls' results. */
const conversation = (turn) => (client) => {
  const history = []
  let last = {}
  async function next(added, signal?, onText = () => {}) {
    history.push(...added)
    last = await turn(client, history, signal, onText)
    history.push(...last.said)
    return { text: last.text, calls: last.calls }
  }
  return {
    ask: (content, signal?, onText?) => next([{ role: 'user', content }], signal, onText),
    answer: (results) => next(last.results(results)),
  }
}

const vercel = (modelOf) =>
  conversation(async ({ url, key }, messages, abortSignal, onText) => {
    const tools = { [name]: { inputSchema: jsonSchema(parameters) } }
    const stream = streamText({
      model: modelOf({ name: 'home', baseURL: `${url}/v1`, apiKey: key }),
      messages,
      tools,
      abortSignal,
      maxRetries: 0,
      maxOutputTokens: 100,
      onError() {},
    })
    for await (const part of stream.fullStream) {
      if (part.type === 'error') throw part.error.error ?? part.error.response?.error ?? part.error
      if (part.type === 'text-delta') onText()
    }
    const calls = await stream.toolCalls
    const result = (value, n) => ({
      type: 'tool-result',
      toolCallId: calls[n].toolCallId,
      toolName: name,
      output: { type: 'text', value },
    })
    return {
      text: await stream.text,
      calls: calls.map(({ input }) => input),
      said: (await stream.response).messages,
      results: (all) => [{ role: 'tool', content: all.map(result) }],
    }
  })

export const SDKS = {
  'openai chat': conversation(async ({ openai }, messages, signal, onText) => {
    const message = await openai.chat.completions
      .stream({ model, messages, tools: [FORECAST] }, { signal })
      .on('content', onText)
      .finalMessage()
    const calls = message.tool_calls ?? []
    const results = (all) => all.map((content, n) => ({ role: 'tool', tool_call_id: calls[n].id, content }))
    return {
      text: message.content ?? '',
      calls: calls.map((call) => JSON.parse(call.function.arguments)),
      said: [message],
      results,
    }
  }),
  'openai responses': conversation(async ({ openai }, input, signal, onText) => {
    const stream = openai.responses.stream(
      { model, input, tools: [{ type: 'function', name, parameters }] },
      { signal },
    )
    const { output, error } = await stream.on('response.output_text.delta', onText).finalResponse()
    if (error) throw error
    const calls = output.filter(({ type }) => type === 'function_call')
    const text = output
      .flatMap((item) => (item.type === 'message' ? item.content.map((part) => part.text) : []))
      .join('')
    const results = (all) =>
      all.map((output, n) => ({ type: 'function_call_output', call_id: calls[n].call_id, output }))
    return { text, calls: calls.map((call) => JSON.parse(call.arguments)), said: output, results }
  }),
  anthropic: conversation(async ({ url, key }, messages, signal, onText) => {
    const client = new Anthropic({ baseURL: url, apiKey: key, authToken: null, maxRetries: 0 })
    const stream = client.messages.stream(
      { model, messages, max_tokens: 100, tools: [{ name, input_schema: parameters }] },
      { signal },
    )
    const { content } = await stream.on('text', onText).finalMessage()
    const calls = content.filter(({ type }) => type === 'tool_use')
    const results = (all) => [
      { role: 'user', content: all.map((content, n) => ({ type: 'tool_result', tool_use_id: calls[n].id, content })) },
    ]
    return {
      text: content.map((block) => block.text ?? '').join(''),
      calls: calls.map(({ input }) => input),
      said: [{ role: 'assistant', content }],
      results,
    }
  }),
  ollama: conversation(async ({ url, key }, messages, signal, onText) => {
    const stream = await new Ollama({ host: `${url}/k/${key}` }).chat({
      model,
      messages,
      tools: [FORECAST],
      stream: true,
    })
    signal?.addEventListener('abort', () => stream.abort())
    const said = { role: 'assistant', content: '', tool_calls: [] }
    for await (const { message } of stream) {
      said.content += message.content
      // Home Assistant sends no ids back.
      said.tool_calls.push(...(message.tool_calls ?? []).map((call) => ({ function: call.function })))
      if (message.content) onText()
    }
    return {
      text: said.content,
      calls: said.tool_calls.map((call) => call.function.arguments),
      said: [said],
      results: (all) => all.map((content) => ({ role: 'tool', content })),
    }
  }),
  'ai (Responses)': vercel((settings) => createOpenAI(settings)(model)),
  'ai (compatible)': vercel((settings) => createOpenAICompatible(settings)(model)),
  'ai (Anthropic)': vercel((settings) => createAnthropic(settings)(model)),
}
