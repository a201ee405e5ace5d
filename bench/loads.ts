import { tool } from '../test/support/tools.ts'

export const asking = (content: string) => ({ model: 'bench', messages: [{ role: 'user', content }] })

const LINE = 'export const total = (items) => items.reduce((sum, item) => sum + item["price"], 0) // adds them up\n'

export const TOOLS = Array.from({ length: 20 }, (_, n) =>
  tool(
    `tool_${n}`,
    {
      id: { type: 'string', description: 'The file to work on, from the root of the project' },
      limit: { type: 'integer', minimum: 1 },
      mode: { enum: ['fast', 'exact'] },
    },
    ['id'],
  ),
)

/** An agent's conversation of about so many kilobytes, which ends in one call. */
export function history(kilobytes: number) {
  const messages = Array.from({ length: kilobytes }, (_, n) => ({
    role: n % 2 ? 'assistant' : 'user',
    content: `${n} ${LINE.repeat(10)}`,
  }))
  return [...messages, { role: 'user', content: '#call tool_7' }]
}

export const streaming = (count: number, gapMs: number | 'turn') => ({
  ...asking(`#tokens ${count} ${gapMs}`),
  stream: true,
})

export const SMALL = { body: asking('#tokens 8 0'), clients: 32, requests: 20_000, expect: 'word' }

export const LOADS = {
  'small reply, 32 clients': SMALL,
  '70 KB history, 20 tools, one call': {
    body: { model: 'bench', messages: history(70), tools: TOOLS },
    clients: 32,
    requests: 4000,
    expect: 'src/a.ts',
  },
  '200 tokens at full speed': { body: streaming(200, 0), clients: 32, requests: 2000, expect: '[DONE]' },
  '200 tokens, each written alone': { body: streaming(200, 'turn'), clients: 32, requests: 1000, expect: '[DONE]' },
  '200 tokens 1 ms apart': { body: streaming(200, 1), clients: 4, requests: 60, expect: '[DONE]' },
  '100 tokens 10 ms apart': { body: streaming(100, 10), clients: 32, requests: 320, expect: '[DONE]' },
}
