import * as z from 'zod'
import { modelName, optional } from './fields.ts'
import { textOrList } from './shapes.ts'

const TOKEN_IDS =
  'send text, not token ids, which mean other words to a local model. ' +
  'In LangChain, use OpenAIEmbeddings(check_embedding_ctx_length=False)'

const text = z.string({
  error: ({ input }) => (typeof input === 'number' || Array.isArray(input) ? TOKEN_IDS : undefined),
})

export const embedFields = {
  model: modelName,
  input: textOrList(text),
  dimensions: optional(z.int().positive()),
}
