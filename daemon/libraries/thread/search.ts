import type { FoundPassage } from '../../../shared/libraries.ts'
import { soughtTerms } from '../../../shared/terms.ts'
import type { Store } from './store.ts'
import type { Embedded, Vectors } from './vectors.ts'

/** So many of the best by words, and as many by meaning, are weighed against each other. */
const CANDIDATES = 40
/** Scoring takes time for each match, so in a large library the commonest words are left out. They say least. */
const MOST_MATCHES = 20_000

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

function keywordScores(store: Store, query: string): Scores {
  const counting = 'SELECT count(*) FROM (SELECT 1 FROM terms WHERE terms MATCH ? LIMIT ?)'
  const counted = soughtTerms(query)
    .map((term) => `"${term}"`)
    .map((phrase) => ({ phrase, matches: store.value(counting, phrase, MOST_MATCHES) ?? 0 }))
    .filter(({ matches }) => matches)
    .sort((a, b) => a.matches - b.matches)
  let matches = 0
  const phrases = counted.flatMap((each) => {
    matches += each.matches
    return matches <= MOST_MATCHES ? each.phrase : []
  })
  if (!phrases.length) return new Map()
  const scoring = 'SELECT rowid AS id, -bm25(terms) AS score FROM terms WHERE terms MATCH ? ORDER BY score DESC LIMIT ?'
  const rows = store.all<{ id: number; score: number }>(scoring, phrases.join(' OR '), 5 * CANDIDATES)
  return new Map(rows.map(({ id, score }) => [id, score]))
}

/** How far each stands out from the others. One that has no score gets `lacking`, or else counts as average. */
function standardised(scores: Scores, ids: number[], lacking?: number): number[] {
  const all = ids.map((id) => scores.get(id) ?? lacking)
  const known = all.filter((score) => score !== undefined)
  const mean = known.reduce((sum, score) => sum + score, 0) / known.length
  const spread = Math.sqrt(known.reduce((sum, score) => sum + (score - mean) ** 2, 0) / known.length)
  return all.map((score = mean) => (score - mean) / spread || 0)
}

/** Ranks alone would give a model that doesn't know the language as much say as words that match exactly. */
function joined(byWords: Scores, byMeaning: Scores): Scores {
  const ids = [...new Set([...best(byWords, CANDIDATES), ...best(byMeaning, CANDIDATES)])]
  const [words, meaning] = [standardised(byWords, ids, 0), standardised(byMeaning, ids)]
  return new Map(ids.map((id, index) => [id, (words[index] as number) + (meaning[index] as number)]))
}

export function search(store: Store, vectors: Vectors, query: string, limit: number, embedded?: Embedded) {
  const byWords = keywordScores(store, query)
  const scores = embedded ? joined(byWords, vectors.scores(embedded, best(byWords, CANDIDATES))) : byWords
  return best(scores, limit).flatMap((id) =>
    store.all<PassageRow>(`${PASSAGES} WHERE passages.id = ?`, id).map(passageOf),
  )
}

/** A file's passages from a page or a number on. */
export function passagesFrom(store: Store, path: string, page: number, number: number, limit: number) {
  const query = `${PASSAGES} WHERE path = ? AND coalesce(page, ?) >= ? AND number >= ? ORDER BY number LIMIT ?`
  return store.all<PassageRow>(query, path, page, page, number, limit).map(passageOf)
}
