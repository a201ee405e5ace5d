// Cuts a document into the pieces that a search finds and a model is shown.
import type { Section } from './documents.ts'

/** Three fit a tool's usual result, and one fits the smallest embedding models. */
export const PASSAGE_CHARACTERS = 950
const LONGEST_HEADER = 250
const LONGEST_HEADING = 120

/** Ever finer places to cut: after a paragraph, a line, a sentence, a word, and any character. */
const SEAMS = [/(?<=\n\n)/, /(?<=\n)/, /(?<=\p{STerm}\s|[。！？])/u, /(?<=\s)/, /(?:)/u]

function* piecesOf(text: string, size: number, fineness = 0): Generator<string> {
  const seam = SEAMS[fineness]
  if (text.length <= size || !seam) yield text
  else for (const piece of text.split(seam)) yield* piecesOf(piece, size, fineness + 1)
}

const isRow = (text: string) => text.startsWith('|')

/** A passage that begins inside a table gets that table's first row, or its cells would have no names. */
function* textsOf(text: string): Generator<string> {
  let header: string | undefined
  let passage = ''
  let startsLine = true
  for (const piece of piecesOf(text, PASSAGE_CHARACTERS)) {
    const continuesTable = startsLine && isRow(piece) && header !== undefined
    if (passage.length + piece.length > PASSAGE_CHARACTERS) {
      yield passage
      passage = continuesTable && header && header.length <= LONGEST_HEADER ? header : ''
    }
    if (startsLine) header = isRow(piece) && !piece.endsWith('\n\n') ? (header ?? piece) : undefined
    passage += piece
    startsLine = piece.endsWith('\n')
  }
  yield passage
}

/** In reading order. A heading with nothing under it goes with the next section of its page. */
export function passagesOf(sections: Section[]): Section[] {
  const passages: Section[] = []
  let carried = ''
  for (const [index, { text, page, heading }] of sections.entries()) {
    const whole = carried + text
    const next = sections[index + 1]
    const isCarried = next && next.page === page && whole.length < LONGEST_HEADER && /^#.*$/.test(text.trim())
    carried = isCarried ? `${whole.trim()}\n\n` : ''
    if (isCarried) continue
    for (const each of textsOf(whole))
      if (each.trim())
        passages.push({ text: each.trim(), page, heading: heading?.slice(-LONGEST_HEADING).toWellFormed() })
  }
  return passages
}
