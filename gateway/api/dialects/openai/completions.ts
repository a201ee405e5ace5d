import * as z from 'zod'
import { newId } from '../../../../shared/chat.ts'
import { check } from '../../http/json.ts'
import { optional, paramsOf, refused } from '../common/fields.ts'
import { EVENT_STREAM, unixTime } from '../common/frames.ts'
import type { Dialect } from '../dialect.ts'
import { Chunks, fail, keepAlive } from './chunks.ts'
import { completionFields, oneAnswer } from './settings.ts'

const request = z.looseObject({
  ...completionFields,
  prompt: z.preprocess(
    (prompt) => (Array.isArray(prompt) && prompt.length === 1 ? prompt[0] : prompt),
    z.string('expected one text, not several and not token ids'),
  ),
  suffix: optional(z.string()),
  best_of: oneAnswer,
  echo: refused('the prompt is never repeated in the answer'),
})

export const completions: Dialect = {
  name: 'completions',
  streamType: EVENT_STREAM,
  parse(body) {
    const { model, prompt, suffix, stream, stream_options, max_tokens: maxTokens, ...params } = check(request, body)
    const head = { id: newId('cmpl-'), object: 'text_completion', created: unixTime(), model }
    const chunks = new Chunks(head, stream_options?.include_usage === true)
    return {
      chat: {
        model,
        messages: [{ role: 'user', content: prompt }],
        fill: { suffix, raw: true },
        maxTokens,
        params: paramsOf(params),
      },
      stream: stream === true,
      nameModel: chunks.nameModel,
      reply: ({ text, finish }) => chunks.whole({ text }, finish),
      encode(event) {
        if (event.type === 'text') return chunks.choice(`"text":${JSON.stringify(event.text)}`)
        return event.type === 'finish' ? chunks.finish('"text":""', event) : ''
      },
      keepAlive,
      fail,
    }
  },
}
