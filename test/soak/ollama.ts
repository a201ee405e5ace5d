// The gateway inlines a schema's references only for Ollama, so the soak needs an engine that poses as one.
import type { EngineOptions } from '../support/engine.ts'

export const OLLAMA_MODEL = 'test-ollama'

const models = () => ({ models: [{ name: OLLAMA_MODEL, digest: 'soak' }] })

export const OLLAMA_ROUTES: EngineOptions['routes'] = {
  '/api/version': () => ({ version: '0.33.0' }),
  '/api/tags': models,
  '/api/ps': models,
  '/api/show': () => ({ capabilities: ['completion', 'tools'], parameters: 'num_ctx 131072' }),
  '/api/chat': () => ({ message: { content: 'ok' }, done: true }),
}
