export interface AppSettings {
  name: string
  /** Whether hearthgate's tests run this very client. The rest follow each app's documentation. */
  tested?: boolean
  text: string
}

export function appSettings(url: string, key: string, model: string): AppSettings[] {
  const quoted = JSON.stringify(model)
  const inShell = `'${model.replaceAll("'", "'\\''")}'`
  return [
    { name: 'OpenAI SDKs', tested: true, text: `OPENAI_BASE_URL=${url}/v1\nOPENAI_API_KEY=${key}` },
    { name: 'Anthropic SDK', tested: true, text: `ANTHROPIC_BASE_URL=${url}\nANTHROPIC_API_KEY=${key}` },
    { name: 'Ollama SDKs', tested: true, text: `host: ${url}\nheaders: { "Authorization": "Bearer ${key}" }` },
    {
      name: 'Vercel AI SDK',
      tested: true,
      text: `createOpenAI({ baseURL: '${url}/v1', apiKey: '${key}' })(${quoted})`,
    },
    {
      name: 'Claude Code',
      text: `export ANTHROPIC_BASE_URL=${url}\nexport ANTHROPIC_AUTH_TOKEN=${key}\nexport ANTHROPIC_MODEL=${inShell}\nexport ANTHROPIC_DEFAULT_HAIKU_MODEL=${inShell}\nexport CLAUDE_CODE_ATTRIBUTION_HEADER=0`,
    },
    {
      name: 'Codex',
      text: `# ~/.codex/config.toml, with HEARTHGATE_KEY=${key}\nmodel = ${quoted}\nmodel_provider = "home"\n\n[model_providers.home]\nname = "home"\nbase_url = "${url}/v1"\nenv_key = "HEARTHGATE_KEY"`,
    },
    { name: 'Open WebUI', text: `URL: ${url}/v1\nKey: ${key}\nHeaders: {"x-hearthgate-task": "{{TASK}}"}` },
    {
      name: 'Cline, opencode',
      text: `Provider: OpenAI-compatible\nBase URL: ${url}/v1\nAPI key: ${key}\nModel: ${model}`,
    },
    {
      name: 'Continue',
      text: `- name: home\n  provider: ollama\n  model: ${quoted}\n  apiBase: ${url}\n  apiKey: ${key}`,
    },
    { name: 'Home Assistant, Enchanted, Reins', text: `Ollama URL: ${url}/k/${key}` },
    {
      name: 'LangChain embeddings',
      text: `OpenAIEmbeddings(model=MODEL, base_url="${url}/v1", api_key="${key}", check_embedding_ctx_length=False)`,
    },
  ]
}
