import type { FoundPassage } from '../../../shared/libraries.ts'
import { soughtTerms } from '../../../shared/terms.ts'
import type { Store } from './store.ts'
import type { Embedded, Vectors } from './vectors.ts'

/** So many of the best by words, and as many by meaning, are weighed against each other. */
const CANDIDATES = 40
/** Scoring takes time for each match, so in a large library the commonest words are left out. They say least. */
const MOST_MATCHES = 20_000
/** A match that covers so much of a query is trusted in full. */
const TRUSTED_SHARE = 0.3

/** `number` counts a file's passages from 1. */
export type NumberedPassage = FoundPassage & { number: number }
type Scores = Map<number, number>
type PassageRow = Omit<NumberedPassage, 'page' | 'heading'> & { page: number | null; heading: string | null }

const PASSAGES = 'SELECT path, number, page, heading, text FROM passages JOIN files ON files.id = file'

const passageOf = ({ page, heading, ...rest }: PassageRow): NumberedPassage => ({
  ...rest,
  page: page ?? undefined,
  heading: heading ?? undefined,
})

const best = (scores: Scores, count: number) =>
  [...scores]
    .sort((a, b) => b[1] - a[1])
    .slice(0, count)
    .map(([id]) => id)

interface ByWords {
  scores: Scores
  /** From 0 to 1: how far the best match covers the query. */
  trust: number
}

function byWordsOf(store: Store, query: string): ByWords {
  const counting = 'SELECT count(*) FROM (SELECT 1 FROM terms WHERE terms MATCH ? LIMIT ?)'
  const counted = soughtTerms(query)
    .map((term) => `"${term}"`)
    .map((phrase) => ({ phrase, matches: store.value(counting, phrase, MOST_MATCHES) ?? 0 }))
    .sort((a, b) => a.matches - b.matches)
  let total = 0
  const sought = counted.filter(({ matches }) => {
    total += matches
    return total <= MOST_MATCHES
  })
  const scoring = 'SELECT rowid AS id, -bm25(terms) AS score FROM terms WHERE terms MATCH ? ORDER BY score DESC LIMIT ?'
  const anyPhrase = sought.map(({ phrase }) => phrase).join(' OR ')
  const rows = anyPhrase ? store.all<{ id: number; score: number }>(scoring, anyPhrase, 5 * CANDIDATES) : []
  // A passage that had each term once would score about this.
  const passages = store.value('SELECT count(*) FROM passages') ?? 0
  const whole = sought.reduce(
    (sum, { matches }) => sum + Math.max(0, Math.log((passages - matches + 0.5) / (matches + 0.5))),
    0,
  )
  return {
    scores: new Map(rows.map(({ id, score }) => [id, score])),
    trust: Math.min(1, (rows[0]?.score ?? 0) / (TRUSTED_SHARE * whole) || 0),
  }
}

/** How far each stands out from the others. One that has no score gets `lacking`, or else counts as average. */
function standardised(scores: Scores, ids: number[], lacking?: number): number[] {
  const all = ids.map((id) => scores.get(id) ?? lacking)
  const known = all.filter((score) => score !== undefined)
  const mean = known.reduce((sum, score) => sum + score, 0) / known.length
  const spread = Math.sqrt(known.reduce((sum, score) => sum + (score - mean) ** 2, 0) / known.length)
  return all.map((score = mean) => (score - mean) / spread || 0)
}

/**
 * Ranks alone would give a model that doesn't know the language as much say as words that match exactly. And words count
 * only as far as they are trusted, since one that matches by chance stands out too.
 */
function joined({ scores: byWords, trust }: ByWords, byMeaning: Scores): Scores {
  const ids = [...new Set([...best(byWords, CANDIDATES), ...best(byMeaning, CANDIDATES)])]
  const [words, meaning] = [standardised(byWords, ids, 0), standardised(byMeaning, ids)]
  return new Map(ids.map((id, index) => [id, trust * (words[index] as number) + (meaning[index] as number)]))
}

export function search(store: Store, vectors: Vectors, query: string, limit: number, embedded?: Embedded) {
  const byWords = byWordsOf(store, query)
  const scores = embedded ? joined(byWords, vectors.scores(embedded, best(byWords.scores, CANDIDATES))) : byWords.scores
  return best(scores, limit).flatMap((id) =>
    store.all<PassageRow>(`${PASSAGES} WHERE passages.id = ?`, id).map(passageOf),
  )
}

/** A file's passages from a page or a number on, and what could not be read of it. */
export function passagesFrom(store: Store, path: string, page: number, number: number, limit: number) {
  // macOS writes an accent apart from its letter, and a model gives the name back in one piece.
  const naming = 'SELECT id, note FROM files WHERE path IN (?, ?, ?) ORDER BY path = ? DESC'
  const spellings = [path, path.normalize('NFC'), path.normalize('NFD')]
  const [{ id = 0, note = null } = {}] = store.all<{ id?: number; note?: string | null }>(naming, ...spellings, path)
  const query = `${PASSAGES} WHERE file = ? AND coalesce(page, ?) >= ? AND number >= ? ORDER BY number LIMIT ?`
  return { found: store.all<PassageRow>(query, id, page, page, number, limit).map(passageOf), note }
}
