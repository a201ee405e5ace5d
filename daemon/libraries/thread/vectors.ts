import { weightOf } from '../../../shared/slice-size.ts'
import { Signs } from './signs.ts'
import type { Store } from './store.ts'

const MAX_SLICE_INPUTS = 256
/** So many are found by their signs, and then scored in full. */
const RESCORED = 300

export interface EmbedderName {
  name: string
  /** All that is known to change its vectors. */
  identity: string
}

export interface Embedded {
  identity: string
  vector: Float32Array
}

const asNumbers = ({ buffer, byteOffset, length }: Uint8Array) => new Int8Array(buffer, byteOffset, length)

/** Only a vector's direction counts, and a byte for each number keeps that well enough. */
function inBytes(vector: Float32Array): Int8Array {
  const largest = vector.reduce((most, each) => Math.max(most, Math.abs(each)), 0)
  return Int8Array.from(vector, (each) => Math.round((127 * each) / largest))
}

/** A library's vectors. All are of one model: the first vector of another one removes the rest. */
export class Vectors {
  readonly #store: Store
  #signs?: Signs

  constructor(store: Store) {
    this.#store = store
    for (const { passage, vector } of store.each<{ passage: number; vector: Uint8Array }>('SELECT * FROM vectors')) {
      this.#signs ??= new Signs(vector.length)
      this.#signs.add(passage, asNumbers(vector))
    }
  }

  get embedder(): EmbedderName | undefined {
    return this.#store.all<EmbedderName>('SELECT * FROM embedder')[0]
  }

  use(embedder: EmbedderName): void {
    if (this.embedder?.identity !== embedder.identity) this.#startAnew(embedder)
  }

  /** Passages without a vector, of about that weight together. */
  nextSlice(weight: number): { id: number; text: string }[] {
    const query = `SELECT id, coalesce(heading || char(10), '') || text AS text
      FROM unembedded JOIN passages ON id = passage ORDER BY passage LIMIT ${MAX_SLICE_INPUTS}`
    const slice = []
    let left = weight
    for (const { id, text } of this.#store.each<{ id: number; text: string }>(query)) {
      left -= weightOf(text)
      if (left < 0 && slice.length) break
      slice.push({ id, text })
    }
    return slice
  }

  /** A passage without a vector is one that the engine refuses. It is still found by its words. */
  add(embedder: EmbedderName, ids: number[], vectors: (Float32Array | undefined)[]): void {
    const width = vectors.find(Boolean)?.length
    if (width && this.#signs && width !== this.#signs.width) this.#startAnew(embedder)
    this.use(embedder)
    this.#store.transaction(() => {
      for (const [index, id] of ids.entries()) {
        const vector = vectors[index]
        if (!this.#store.run('DELETE FROM unembedded WHERE passage = ?', id).changes || !vector) continue
        const bytes = inBytes(vector)
        this.#store.run('INSERT INTO vectors VALUES (?, ?)', id, bytes)
        this.#signs ??= new Signs(vector.length)
        this.#signs.add(id, bytes)
      }
    })
  }

  remove(id: number): void {
    this.#store.run('DELETE FROM unembedded WHERE passage = ?', id)
    this.#store.run('DELETE FROM vectors WHERE passage = ?', id)
    this.#signs?.remove(id)
  }

  /** Cosines, but for the query's own length, of the nearest passages and of those in `also`. Empty for another model's query. */
  scores({ identity, vector: query }: Embedded, also: Iterable<number>): Map<number, number> {
    const scores = new Map<number, number>()
    if (identity !== this.embedder?.identity || query.length !== this.#signs?.width) return scores
    for (const id of new Set([...this.#signs.near(query, RESCORED), ...also])) {
      const stored = this.#store.value<Uint8Array>('SELECT vector FROM vectors WHERE passage = ?', id)
      if (!stored) continue
      const vector = asNumbers(stored)
      let [product, square] = [0, 0]
      for (let at = 0; at < vector.length; at++) {
        product += (vector[at] as number) * (query[at] as number)
        square += (vector[at] as number) ** 2
      }
      scores.set(id, product / Math.sqrt(square) || 0)
    }
    return scores
  }

  #startAnew({ name, identity }: EmbedderName): void {
    this.#store.transaction(() => {
      this.#store.run('DELETE FROM vectors')
      this.#store.run('DELETE FROM embedder')
      this.#store.run('INSERT INTO embedder VALUES (?, ?)', name, identity)
      this.#store.run('INSERT OR IGNORE INTO unembedded SELECT id, file FROM passages')
    })
    this.#signs = undefined
  }
}
