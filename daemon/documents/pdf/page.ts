// Reads one page, and says if there is more on it than could be read.
import { OPS, type PDFPageProxy } from 'unpdf/pdfjs'
import { unreadable } from '../refusals.ts'
import { isNonsense } from './characters.ts'
import { type Line, linesOf } from './lines.ts'
import { type Run, runsOf } from './runs.ts'
import { warnings } from './warnings.ts'
import { withWrappedRows } from './wrapped-rows.ts'

export interface Page {
  lines: Line[]
  /** What was typed into a form or onto the page, which is kept apart from its text. */
  entries: string[]
  problem?: 'scan' | 'unmapped'
}

/** A scanner's stamp or a page number is no longer than this. */
export const STAMP_CHARACTERS = 50
/** pdf.js skips a larger picture with a warning, so no scan is ever decoded. */
export const LARGE_PICTURE_PIXELS = 500_000
/** Letters drawn as outlines take many paths, and a blank page's frame a few. */
const MAX_BLANK_PATHS = 10
/** Less than this is a few symbols, which are only marked. */
const MAX_UNMAPPED_SHARE = 0.15

const PICTURES = new Set(Object.entries(OPS).flatMap(([name, code]) => (/^paint.*Image/.test(name) ? [code] : [])))

interface Annotation {
  subtype?: string
  fieldName?: string
  alternativeText?: string
  fieldValue?: string | string[] | null
  contentsObj?: { str: string }
}

function entryOf({ subtype, fieldName, alternativeText, fieldValue, contentsObj }: Annotation) {
  if (subtype === 'FreeText') return contentsObj?.str ?? ''
  const value = [fieldValue ?? []].flat().join(', ')
  // "Off" is the format's own word for a box without a tick.
  return value && value !== 'Off' ? `${alternativeText || fieldName}: ${value}` : ''
}

const textOf = (runs: Run[]) => runs.map((run) => run.text).join('')

/** Replaces the text of each font that gives nonsense with a mark, and counts the characters lost. */
function markUnmapped(runs: Run[]) {
  const fonts = [...Map.groupBy(runs, (run) => run.font).values()]
  const lost = fonts.filter((each) => isNonsense(textOf(each))).flat()
  const count = textOf(lost).length
  for (const run of lost) run.text = '\ufffd'
  return count
}

async function isPicture(page: PDFPageProxy, hasText: boolean) {
  const { fnArray } = await page.getOperatorList()
  if (warnings.take().hasLargePicture) return true
  const paths = fnArray.filter((code) => code === OPS.constructPath).length
  return !hasText && (paths > MAX_BLANK_PATHS || fnArray.some((code) => PICTURES.has(code)))
}

export async function readPage(page: PDFPageProxy): Promise<Page> {
  warnings.take()
  const runs = await runsOf(page)
  const { hasLostText, hasLostFont } = warnings.take()
  if (hasLostText) throw unreadable('damaged')
  const text = textOf(runs)
  const unmapped = markUnmapped(runs)
  if (unmapped > text.length / 2) return { lines: [], entries: [], problem: 'unmapped' }
  const annotations: Annotation[] = await page.getAnnotations()
  const read = {
    lines: withWrappedRows(linesOf(runs)),
    entries: [...new Set(annotations.map(entryOf))].filter(Boolean),
  }
  if (hasLostFont || unmapped > text.length * MAX_UNMAPPED_SHARE) return { ...read, problem: 'unmapped' }
  return text.length < STAMP_CHARACTERS && (await isPicture(page, text !== '')) ? { ...read, problem: 'scan' } : read
}
