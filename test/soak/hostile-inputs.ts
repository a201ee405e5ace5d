// The complete requests that the hostile member sends.
import { asking } from '../support/client.ts'
import { EMBEDDER, MODEL } from '../support/engine.ts'
import { tool } from '../support/tools.ts'
import { askFor, FIELDS, TOOL } from './hostile-answers.ts'
import { OLLAMA_MODEL } from './ollama.ts'

export const MB = 2 ** 20
export const CHAT_PATH = '/v1/chat/completions'

interface Input {
  path?: string
  /** Text and bytes are sent as they are. */
  body(): object | string
  /** The outcome which shows that the gateway did the work that this input is aimed at. */
  through: string
}

const times = <T>(count: number, make: (n: number) => T) => Array.from({ length: count }, (_, n) => make(n))
const named = (names: string[], make: (n: number) => object) =>
  Object.fromEntries(names.map((name, n) => [name, make(n)]))
const definitions = (count: number, make: (n: number) => object) => ({
  $defs: named(
    times(count, (n) => `D${n}`),
    make,
  ),
})
const ref = (n: number) => ({ $ref: `#/$defs/D${n}` })
const wrappedRef = (n: number) => ({ allOf: [ref(n)], title: 'Part' })
const record = (properties: object) => ({ type: 'object', properties })
const nullable = (type: string) => ({ anyOf: [{ type }, { type: 'null' }], description: 'It may be left empty.' })

const withTool = (question: string, properties: object, more = {}) => ({
  ...asking(question),
  tools: [tool(TOOL, properties, undefined, more)],
})
const withTextTool = (question: string) => withTool(question, { text: { type: 'string' } })
const onOllama = (top: object, more: object) => ({ ...withTool('hello', { top }, more), model: OLLAMA_MODEL })
const withField = (json: string) => `${JSON.stringify(asking('hello')).slice(0, -1)},"extra":${json}}`
const emptyObjects = (count: number) => withField(`[{}${',{}'.repeat(count - 1)}]`)

/** Each level names the next one twice, so inlining all of it would make 2 ** 30 copies. */
const doubling = (to: (n: number) => object) =>
  definitions(31, (n) => (n < 30 ? record({ left: to(n + 1), right: to(n + 1) }) : { type: 'integer' }))

function reversedResults(count: number) {
  const ids = times(count, (n) => `r${n}`)
  const messages = [
    { role: 'user', content: 'hello' },
    { role: 'assistant', tool_calls: ids.map((id) => ({ id, function: { name: TOOL } })) },
    ...ids.toReversed().map((id) => ({ role: 'tool', tool_call_id: id, content: '1' })),
  ]
  return { model: MODEL, messages }
}

function reversedAnthropicResults(count: number) {
  const ids = times(count, (n) => `r${n}`)
  const messages = [
    { role: 'user', content: 'hello' },
    { role: 'assistant', content: ids.map((id) => ({ type: 'tool_use', id, name: TOOL, input: {} })) },
    { role: 'user', content: ids.toReversed().map((id) => ({ type: 'tool_result', tool_use_id: id, content: '1' })) },
  ]
  return { model: MODEL, max_tokens: 10, messages }
}

export const INPUTS: Record<string, Input> = {
  'references in allOf that double': { body: () => onOllama(wrappedRef(0), doubling(wrappedRef)), through: 'answered' },
  'references in allOf that loop': {
    body: () =>
      onOllama(
        wrappedRef(0),
        definitions(1, () => record({ next: wrappedRef(0) })),
      ),
    through: 'answered',
  },
  'a recursive schema': {
    body: () =>
      onOllama(
        ref(0),
        definitions(3, (n) => record({ self: ref(n), others: { type: 'array', items: ref((n + 1) % 3) } })),
      ),
    through: 'answered',
  },
  'a call checked against a reference to itself': {
    body: () =>
      withTool(
        askFor('nearMatch'),
        { text: ref(0) },
        definitions(1, () => wrappedRef(0)),
      ),
    through: '422 invalid_tool_call',
  },
  'a repair under large $defs': {
    body: () =>
      withTool(
        askFor('slip'),
        named(FIELDS, () => nullable('integer')),
        definitions(120, () => record(named(FIELDS.slice(0, 12), () => nullable('string')))),
      ),
    through: 'answered',
  },
  'a pattern that backtracks': {
    body: () => withTool(askFor('nearMatch'), { text: { type: 'string', pattern: '^(a+)+$' } }),
    through: '422 invalid_tool_call',
  },
  // The bound on JSON values stops the largest history, so smaller ones are needed to reach the work behind it.
  '24,000 results in reverse': { body: () => reversedResults(24_000), through: 'answered' },
  '60,000 results in reverse': { body: () => reversedResults(60_000), through: '413 too_large' },
  '15,000 Anthropic results in reverse': {
    path: '/v1/messages',
    body: () => reversedAnthropicResults(15_000),
    through: 'answered',
  },
  'a reply that repeats ". [#"': { body: () => withTextTool(askFor('brackets')), through: 'answered' },
  'a streamed reply of calls that never close': {
    body: () => ({ ...withTextTool(askFor('openings')), stream: true }),
    through: '422 invalid_tool_call',
  },
  'a call nested 50,000 deep': { body: () => withTextTool(askFor('deepCall')), through: '422 invalid_tool_call' },
  'a reply of 2,000 calls': { body: () => withTextTool(askFor('manyCalls')), through: '422 invalid_tool_call' },
  '29 MB of {}': { body: () => emptyObjects(10_000_000), through: '413 too_large' },
  'nearly as many {} as are allowed': { body: () => emptyObjects(99_000), through: 'answered' },
  '17 MB beside messages': {
    body: () => ({ ...asking('hello'), documents: [{ text: 'd'.repeat(17 * MB) }] }),
    through: 'answered',
  },
  'a body past the limit': { body: () => withField(`"${'b'.repeat(33 * MB)}"`), through: '413 too_large' },
  'a body nested 100,000 deep': {
    body: () => withField('['.repeat(100_000) + ']'.repeat(100_000)),
    through: '400 bad_request',
  },
  'a body that is not UTF-8': { body: () => Buffer.alloc(MB, 0xff), through: '400 bad_request' },
  '20,000 texts to embed': {
    path: '/v1/embeddings',
    body: () => ({ model: EMBEDDER, input: times(20_000, String) }),
    through: '413 too_large',
  },
}

const bodies = new Map<Input, Buffer>()

/** Each body is made once, since making it holds up the ordinary members, who share this process. */
export function bytesOf(input: Input): Buffer {
  if (!bodies.has(input)) {
    const body = input.body()
    bodies.set(
      input,
      Buffer.isBuffer(body) ? body : Buffer.from(typeof body === 'string' ? body : JSON.stringify(body)),
    )
  }
  return bodies.get(input)
}
