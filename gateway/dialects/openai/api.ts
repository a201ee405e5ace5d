import { serveChat } from '../../http/serve.ts'
import type { Api } from '../endpoint.ts'
import { chatCompletions } from './chat.ts'
import { embeddings } from './embeddings.ts'
import { openAiError } from './errors.ts'
import { openAiModel, openAiModels } from './models.ts'

export const openAi: Api = {
  error: openAiError,
  routes: [
    ['POST', '/v1/chat/completions', (c, inference) => serveChat(c, inference, chatCompletions)],
    ['POST', '/v1/embeddings', embeddings],
    ['GET', '/v1/models', (c, inference) => c.json(openAiModels(inference.models(c.var.caller)))],
    [
      'GET',
      '/v1/models/:name{.+}',
      (c, inference) => c.json(openAiModel(inference.model(c.var.caller, c.req.param('name') ?? ''))),
    ],
  ],
}
