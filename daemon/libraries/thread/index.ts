// The thread of one library. SQLite blocks whoever calls it, and that must never be the tunnel's thread.
import { parentPort, workerData } from 'node:worker_threads'
import { createBirpc } from 'birpc'
import { Indexer } from './indexer.ts'
import { passagesFrom, search } from './search.ts'
import { Store } from './store.ts'
import { type Embedded, type EmbedderName, Vectors } from './vectors.ts'

export interface ThreadSettings {
  root: string
  indexFile: string
}

export interface ThreadEvents {
  changed(): void
}

export type ThreadCalls = typeof calls

const { root, indexFile }: ThreadSettings = workerData
const store = new Store(indexFile)
const vectors = new Vectors(store)
const indexer = new Indexer(root, store, vectors, () => void daemon.changed.asEvent())

/** Nothing is told before the first listing, or it could come from a file that was deleted while the daemon was off. */
const onceListed =
  <Args extends unknown[], Result>(call: (...args: Args) => Result) =>
  (...args: Args) =>
    indexer.listed.then(() => call(...args))

const calls = {
  state: onceListed((needsVectors: boolean) => indexer.state(needsVectors)),
  search: onceListed((query: string, limit: number, embedded?: Embedded) =>
    search(store, vectors, query, limit, embedded),
  ),
  passagesFrom: onceListed((path: string, page: number, number: number, limit: number) =>
    passagesFrom(store, path, page, number, limit),
  ),
  lastEmbedder: () => vectors.embedder,
  useEmbedder: (embedder: EmbedderName) => vectors.use(embedder),
  nextSlice: onceListed((weight: number) => vectors.nextSlice(weight)),
  addVectors: (...args: Parameters<Vectors['add']>) => vectors.add(...args),
}

const daemon = createBirpc<ThreadEvents, ThreadCalls>(calls, {
  post: (message) => parentPort?.postMessage(message),
  on: (listener) => parentPort?.on('message', listener),
})
