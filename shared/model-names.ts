/** What all spellings of a model's name share. Ollama ignores letter case, and adds `:latest` to a name without a tag. */
export const modelKey = (name: string) => name.toLowerCase().replace(/:latest$/, '')

export const sameModel = (one: string, other: string) => modelKey(one) === modelKey(other)

/** The one of `names` that somebody means by `written`. The same spelling comes first. */
export const findModel = (names: string[], written: string) =>
  names.includes(written) ? written : names.find((name) => sameModel(name, written))
