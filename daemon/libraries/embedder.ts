import type { LibraryConfig } from '../../shared/config/tools.ts'
import type { EngineInfo } from '../../shared/inventory.ts'
import { modelKey, sameModel } from '../../shared/model-names.ts'
import type { EmbedderName } from './thread/vectors.ts'

type Prefixes = NonNullable<LibraryConfig['prefixes']>

const NONE = { query: '', passage: '' }
const INSTRUCTED = { ...NONE, query: 'Instruct: Given a question, retrieve passages that answer it\nQuery: ' }

/** What each family was trained to find before a text, by its model card. No engine tells, so the name has to. */
const PREFIXES: [RegExp, Prefixes][] = [
  [/nomic-embed-text/, { query: 'search_query: ', passage: 'search_document: ' }],
  [/embedding-?gemma/, { query: 'task: search result | query: ', passage: 'title: none | text: ' }],
  [/qwen3-embedding|(\b|_)e5-.*instruct/, INSTRUCTED],
  [/(\b|_)e5(\b|_)/, { query: 'query: ', passage: 'passage: ' }],
  [/arctic-embed(2|.*v2)/, { ...NONE, query: 'query: ' }],
  [
    /arctic-embed|mxbai-embed|bge-(small|base|large)(?!-zh)/,
    { ...NONE, query: 'Represent this sentence for searching relevant passages: ' },
  ],
]

export interface Embedder extends EmbedderName {
  engine: string
  online: boolean
  prefixes: Prefixes
}

/** The one that the config names. Failing that, a model that only embeds, and of several the one that was used last. */
export function chooseEmbedder(config: LibraryConfig, engines: EngineInfo[], last = ''): Embedder | undefined {
  const { embedder: wanted } = config
  if (wanted === false) return undefined
  const places = engines
    .toSorted((a, b) => Number(b.online) - Number(a.online))
    .flatMap((engine) => engine.models.map((model) => ({ engine, model })))
    .filter(({ model }) => (wanted ? model.embed && sameModel(model.name, wanted) : model.embed && !model.chat))
  const place = places.find(({ model }) => model.name === last) ?? places[0]
  if (!place) return undefined
  const { name, size } = place.model
  const prefixes = config.prefixes ?? PREFIXES.find(([family]) => family.test(modelKey(name)))?.[1] ?? NONE
  const identity = JSON.stringify([modelKey(name), size, prefixes.passage])
  return { name, identity, prefixes, engine: place.engine.id, online: place.engine.online }
}
