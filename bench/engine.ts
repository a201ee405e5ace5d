// The engine of the benchmarks. It does as little as it can, since it shares the processors with what is measured.
import { createServer } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises'

const head = (object) => ({ id: 'chatcmpl-1', object, created: 1, model: 'bench' })
const frame = (delta, reason = null) =>
  `data: ${JSON.stringify({ ...head('chat.completion.chunk'), choices: [{ index: 0, delta, finish_reason: reason }] })}\n\n`
const usage = { prompt_tokens: 20, completion_tokens: 8, total_tokens: 28 }
const ending = (reason) =>
  `${frame({}, reason)}data: ${JSON.stringify({ ...head('chat.completion.chunk'), choices: [], usage })}\n\ndata: [DONE]\n\n`
const TOKEN = frame({ content: ' word' })
const callOf = (name) => ({
  index: 0,
  id: 'call_1',
  type: 'function',
  function: { name, arguments: '{"id":"src/a.ts"}' },
})
const VECTOR = JSON.stringify(Array.from({ length: 768 }, (_, n) => Math.fround(Math.sin(n) / 20)))

/** The prompt says what to answer: "#call NAME", or "#tokens COUNT GAP_MS". With a gap of 0, all is one write. */
async function chat(body: Buffer, response) {
  const at = body.lastIndexOf('#')
  const [kind, what, gap] = body.toString('latin1', at + 1, at + 40).split(/[ "]/)
  const call = kind === 'call' && !body.includes('echo of') && callOf(what)
  const count = kind === 'tokens' ? Number(what) : 8
  if (!body.includes('"stream":true')) {
    const message = call
      ? { role: 'assistant', content: null, tool_calls: [call] }
      : { role: 'assistant', content: ' word'.repeat(count) }
    const choices = [{ index: 0, message, finish_reason: call ? 'tool_calls' : 'stop' }]
    return response
      .setHeader('content-type', 'application/json')
      .end(JSON.stringify({ ...head('chat.completion'), choices, usage }))
  }
  response.setHeader('content-type', 'text/event-stream')
  if (call) return response.end(frame({ role: 'assistant', tool_calls: [call] }) + ending('tool_calls'))
  for (let n = 0; n < count && !response.destroyed; n++) {
    response.write(TOKEN)
    if (gap === 'turn') await nextTurn()
    else if (Number(gap)) await sleep(Number(gap))
  }
  response.end(ending('stop'))
}

createServer({ noDelay: true, keepAliveTimeout: 120_000 }, async (request, response) => {
  const body = await buffer(request).catch(() => Buffer.alloc(0))
  if (request.url === '/v1/chat/completions') return chat(body, response)
  response.setHeader('content-type', 'application/json')
  if (request.url === '/v1/models') return response.end('{"data":[{"id":"bench"}]}')
  if (request.url !== '/v1/embeddings') return response.writeHead(404).end('{}')
  const rows = [JSON.parse(String(body)).input]
    .flat()
    .map((_, index) => `{"object":"embedding","index":${index},"embedding":${VECTOR}}`)
  response.end(`{"object":"list","model":"bench","data":[${rows}],"usage":{"prompt_tokens":1,"total_tokens":1}}`)
}).listen({ port: Number(process.argv[2]), host: '127.0.0.1', backlog: 2048 })
