import { claudeCodeSettings, codexSettings, opencodeSettings } from './agents.ts'

export interface AppSettings {
  name: string
  /** Whether hearthgate's tests run this very client. The rest follow each app's documentation. */
  tested?: boolean
  text: string
}

/** The context is missing where the engine doesn't tell it. */
type Model = { name: string; context?: number; vision?: boolean }

export function appSettings(
  url: string,
  key: string,
  { name: model, context, vision }: Model,
  embedder?: string,
): AppSettings[] {
  const quoted = JSON.stringify(model)
  const connection = { url, key, model, context, vision }
  return [
    { name: 'OpenAI SDKs', tested: true, text: `export OPENAI_BASE_URL=${url}/v1\nexport OPENAI_API_KEY=${key}` },
    { name: 'Anthropic SDK', tested: true, text: `export ANTHROPIC_BASE_URL=${url}\nexport ANTHROPIC_API_KEY=${key}` },
    { name: 'Ollama SDKs', tested: true, text: `host: ${url}\nheaders: { "Authorization": "Bearer ${key}" }` },
    {
      name: 'Vercel AI SDK',
      tested: true,
      text: `createOpenAI({ baseURL: '${url}/v1', apiKey: '${key}' })(${quoted})`,
    },
    { name: 'Claude Code', tested: true, text: claudeCodeSettings(connection) },
    { name: 'Codex', tested: true, text: codexSettings(connection) },
    { name: 'opencode', tested: true, text: opencodeSettings(connection) },
    { name: 'Open WebUI', text: `URL: ${url}/v1\nKey: ${key}\nHeaders: {"x-hearthgate-task": "{{TASK}}"}` },
    {
      name: 'Cline',
      text: `Provider: OpenAI-compatible\nBase URL: ${url}/v1\nAPI key: ${key}\nModel: ${model}`,
    },
    {
      name: 'Continue',
      text: `- name: home\n  provider: ollama\n  model: ${quoted}\n  apiBase: ${url}\n  apiKey: ${key}`,
    },
    { name: 'Home Assistant, Enchanted, Reins', text: `Ollama URL: ${url}/k/${key}` },
    ...(embedder
      ? [
          {
            name: 'LangChain embeddings',
            text: `OpenAIEmbeddings(model=${JSON.stringify(embedder)}, base_url="${url}/v1", api_key="${key}", check_embedding_ctx_length=False)`,
          },
        ]
      : []),
  ]
}
