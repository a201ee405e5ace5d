import { encodeBase64 } from 'hono/utils/encode'
import * as z from 'zod'
import { HOME_REPORT } from '../../../../shared/report.ts'
import { check, readJson } from '../../http/json.ts'
import { asksModel } from '../../refusals.ts'
import { embedFields } from '../common/embed.ts'
import { optional } from '../common/fields.ts'
import type { Handler } from '../endpoint.ts'
import { serveEmbeddings } from '../serve.ts'

const request = z.object({ ...embedFields, encoding_format: optional(z.enum(['float', 'base64'])) })

const toBase64 = (vector: Float32Array) => encodeBase64(vector.slice().buffer)

export const embeddings: Handler = async (c, inference) => {
  asksModel(c, 'embeddings', 'embed')
  const { model, input: inputs, dimensions, encoding_format: format } = check(request, await readJson(c))
  return serveEmbeddings(c, inference, 'embeddings', { model, inputs, dimensions }, ({ vectors, tokens }) => ({
    object: 'list',
    model,
    data: vectors.map((vector, index) => ({
      object: 'embedding',
      index,
      embedding: format === 'base64' ? toBase64(vector) : Array.from(vector),
    })),
    usage: { prompt_tokens: tokens, total_tokens: tokens },
    hearthgate: HOME_REPORT,
  }))
}
