/** What all spellings of a model's name share. Ollama ignores letter case, and adds `:latest` to a name without a tag. */
export const modelKey = (name: string) => name.toLowerCase().replace(/:latest$/, '')

export const sameModel = (one: string, other: string) => modelKey(one) === modelKey(other)

/** The one of `names` that somebody means by `written`. The same spelling comes first. */
export const findModel = (names: string[], written: string) =>
  names.includes(written) ? written : names.find((name) => sameModel(name, written))

/** A bare name is that of a model at the first provider. Another would hardly have it. */
export function standInAt(
  cloud: string | false | Record<string, string> | undefined,
  provider: string,
  isFirst: boolean,
): string | undefined {
  if (typeof cloud === 'object') return Object.hasOwn(cloud, provider) ? cloud[provider] : undefined
  return (isFirst && cloud) || undefined
}
