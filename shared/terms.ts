// The words that a text is found by.

/** Scripts without spaces between words, and Korean, which joins its particles to them. */
const UNSPACED =
  '[\\p{scx=Han}\\p{scx=Hira}\\p{scx=Kana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}]'
const LETTER = '[\\p{L}\\p{N}\\p{M}]'
const RUNS = new RegExp(`([${LETTER}&&${UNSPACED}]+)|[${LETTER}--${UNSPACED}]+`, 'gv')
const HAN = /\p{sc=Han}/u
const HANGUL = /\p{sc=Hangul}/u
const STEM = /^\p{L}{5}(?=.)/u
const MOST_SOUGHT = 96

export const folded = (text: string) => text.normalize('NFKC').toLowerCase()

/** The start of a long word also finds its other forms, in any language that changes endings. */
const stemOf = (word: string) => STEM.exec(word) ?? []

/** Words, and for unspaced scripts each pair of neighbours, which needs no dictionary. Some characters are words alone. */
export function termsOf(text: string): string[] {
  const terms: string[] = []
  for (const [word, unspaced] of folded(text).matchAll(RUNS)) {
    const characters = unspaced ? [...unspaced] : []
    if (!unspaced) terms.push(word, ...stemOf(word))
    else if (characters.length < 2) terms.push(word)
    else
      for (const [index, character] of characters.entries()) {
        if (HAN.test(character) || (!index && HANGUL.test(character))) terms.push(character)
        if (index) terms.push(characters[index - 1] + character)
      }
  }
  return terms
}

/** Of a long text only the start and the end count, since that is where people put their question. */
export function soughtTerms(query: string): string[] {
  const ends = query.length > 2000 ? `${query.slice(0, 1000)} ${query.slice(-1000)}` : query
  const terms = [...new Set(termsOf(ends))]
  return terms.toSpliced(MOST_SOUGHT / 2, Math.max(0, terms.length - MOST_SOUGHT))
}
