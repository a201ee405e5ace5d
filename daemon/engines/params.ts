// A caller's unknown fields travel on to the engine, except those that reach beyond the caller's own answer.

const STEERING = new RegExp(
  [
    // They name a model, an adapter, a template, code, a file or an address, which may also start a download.
    /(^|_)(models?|adapters?|loras?|draft|paths?|files?|dir|urls?|repo|revision|tokenizer|processors?)($|_)/,
    /template$|^(integrations|plugins|runner|ep|vllm_xargs|media_io_kwargs)$|_transfer_params$/,
    // They change how the model is loaded, or for how long.
    /(^|_)(ctx|gpu|threads?|batch|mmap|mlock|kv|rope|vram|numa|slot)($|_)/,
    /^(options|keep_alive|ttl|context|context_length|context_size|vocab_only|logits_all|priority)$/,
    // They would cut the prompt silently, or get round the token limit.
    /truncat|overflow|shift|^(max_(\w+_)?tokens|(n|num)_(predict|discard|cmpl)|n|best_of)$/,
    // They would replace the prompt, or change the shape of the reply.
    /^(messages|tools|functions|prompt|prompt_embeds|input_\w+|tokenize|response_fields|verbose)$/,
  ]
    .map(({ source }) => source)
    .join('|'),
)

const snakeCase = (name: string) => name.replace(/(?<=[a-z])(?=[A-Z])|[-.]/g, '_').toLowerCase()

export function safeParams(params: Record<string, unknown>): Record<string, unknown> {
  const safe: Record<string, unknown> = {}
  for (const [name, value] of Object.entries(params)) {
    if (value === null || name === '__proto__' || STEERING.test(snakeCase(name))) continue
    // vLLM hands these to the tokenizer, where they could replace the template itself.
    safe[name] = name === 'chat_template_kwargs' ? safeParams({ ...(value as object) }) : value
  }
  return safe
}
