import * as z from 'zod'
import { HOME_REPORT } from '../../../../shared/report.ts'
import { check, readJson } from '../../http/json.ts'
import { asksModel } from '../../refusals.ts'
import { embedFields } from '../common/embed.ts'
import { modelName, optional } from '../common/fields.ts'
import type { Handler } from '../endpoint.ts'
import { serveEmbeddings } from '../serve.ts'
import { nanosecondsSince } from './dialect.ts'

// As in Ollama, an empty input gives an empty answer.
const request = z.object({
  ...embedFields,
  input: z.preprocess((input) => input || [], embedFields.input),
  truncate: optional(z.boolean()),
})
const olderRequest = z.object({ model: modelName, prompt: optional(z.string()) })

export const embed: Handler = async (c, inference) => {
  asksModel(c, 'ollama', 'embed')
  const { model, input: inputs, dimensions, truncate } = check(request, await readJson(c))
  const began = performance.now()
  return serveEmbeddings(c, inference, 'ollama', { model, inputs, dimensions, truncate }, ({ vectors, tokens }) => ({
    model,
    embeddings: vectors.map((vector) => Array.from(vector)),
    total_duration: nanosecondsSince(began),
    load_duration: 0,
    prompt_eval_count: tokens,
    hearthgate: HOME_REPORT,
  }))
}

export const embedOne: Handler = async (c, inference) => {
  asksModel(c, 'ollama', 'embed')
  const { model, prompt } = check(olderRequest, await readJson(c))
  return serveEmbeddings(c, inference, 'ollama', { model, inputs: prompt ? [prompt] : [] }, ({ vectors }) => ({
    embedding: Array.from(vectors[0] ?? []),
    hearthgate: HOME_REPORT,
  }))
}
