import { toolFolder, toolServersUp } from '../test/support/tool-servers.ts'
import { asking, history, LOADS, SMALL, streaming, TOOLS } from './loads.ts'
import { measure, rounded, sideBySide } from './measure.ts'
import { startDirect, startHearthgate } from './targets.ts'

const specs = TOOLS.map((tool) => tool.function)
const DIALECTS = {
  '/v1/chat/completions': (messages, tools) => ({ messages, tools: tools && TOOLS }),
  '/v1/responses': (input, tools) => ({ input, tools: tools && specs.map((spec) => ({ type: 'function', ...spec })) }),
  '/v1/messages': (messages, tools) => ({
    messages,
    max_tokens: 999,
    tools: tools && specs.map(({ name, parameters }) => ({ name, input_schema: parameters })),
  }),
  '/api/chat': (messages, tools) => ({ messages, tools: tools && TOOLS }),
}

/** CPU milliseconds a request, in gateway and daemon together. */
export async function interfaces() {
  const direct = await startDirect()
  const shop = toolFolder()
  const ours = await startHearthgate(direct, {
    config: { assistants: { helper: { model: 'bench', tools: ['office/echo'] } } },
    daemon: { mcpServers: { office: shop.office } },
  })
  await toolServersUp(ours.home, 1)
  const cpu = async (path, body, requests, expect) =>
    rounded(
      (await sideBySide([ours], { path, body: { model: 'bench', ...body }, clients: 16, requests, expect }, 1))[0]
        .cpuMs,
    )
  const rows = {}
  for (const [path, bodyOf] of Object.entries(DIALECTS))
    rows[path] = {
      small: await cpu(path, { ...bodyOf(SMALL.body.messages), stream: true }, 3000, 'word'),
      '70 KB': await cpu(path, { ...bodyOf(history(70), true), stream: true }, 800, 'a.ts'),
      '700 KB': await cpu(path, { ...bodyOf(history(700), true), stream: true }, 100, 'a.ts'),
    }
  for (const format of ['base64', 'float']) {
    const embed = (count, requests) =>
      cpu(
        '/v1/embeddings',
        { input: Array(count).fill('A passage to index.'), encoding_format: format },
        requests,
        'embedding',
      )
    rows[`embeddings as ${format}`] = {
      small: await embed(1, 2000),
      '64 inputs': await embed(64, 64),
      '640 inputs': await embed(640, 16),
    }
  }
  rows['assistant, one tool run'] = {
    small: await cpu(undefined, { ...asking('#call echo'), model: 'helper' }, 480, 'word'),
  }
  await Promise.all([direct.stop(), ours.stop()])
  shop.remove()
  return rows
}

/** Through `wrangler dev`, whose own proxy is in the way too. */
export async function worker() {
  const direct = await startDirect()
  const ours = await startHearthgate(direct, { runtime: 'worker' })
  const rows = {}
  for (const [name, load] of Object.entries(LOADS))
    rows[name] = {
      'requests a second': rounded(
        (await sideBySide([ours], { ...load, requests: Math.max(96, load.requests / 8) }, 1))[0].perSecond,
      ),
    }
  const first = { body: streaming(2, 5), clients: 1, requests: 100, expect: '[DONE]' }
  rows['first token'] = {
    'ms added': rounded((await measure(ours, first)).firstMs - (await measure(direct, first)).firstMs),
  }
  await Promise.all([direct.stop(), ours.stop()])
  return rows
}
