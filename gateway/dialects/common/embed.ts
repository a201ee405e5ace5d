import { z } from 'zod'
import type { Report } from '../../../shared/events.ts'
import { modelName, optional } from './fields.ts'

const TOKEN_IDS =
  'send text, not token ids, which mean other words to a local model. ' +
  'In LangChain, use OpenAIEmbeddings(check_embedding_ctx_length=False)'

const holdsTokenIds = (input: unknown) => Array.isArray(input) && typeof [input[0]].flat()[0] === 'number'

export const embedFields = {
  model: modelName,
  input: z.union([z.string().transform((text) => [text]), z.array(z.string())], {
    error: ({ input }) => (holdsTokenIds(input) ? TOKEN_IDS : 'expected a string or an array of strings'),
  }),
  dimensions: optional(z.int().positive()),
}

/** The report of an answer that no guard and no cloud has a part in. */
export const AT_HOME: Report = { route: 'local', reason: null, repairs: [], shed: 0 }
