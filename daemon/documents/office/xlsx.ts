import { MAX_TEXT_CHARACTERS } from '../../../shared/documents.ts'
import { sheetBlocks } from '../blocks.ts'
import { textTooLong, unreadable } from '../refusals.ts'
import { SectionWriter } from '../sections.ts'
import { Archive } from './archive.ts'
import { numberFormatters } from './xlsx-numbers.ts'
import type { Element } from './xml.ts'

interface Workbook {
  strings: string[]
  formatters: ((value: number) => string)[]
}

/** Excel writes some characters as `_x000D_`. */
const unescaped = (text: string) =>
  text.replace(/_x([\da-f]{4})_/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))

/** Japanese Excel keeps how each word was typed in `rPh`, which the cell doesn't show. */
function richText({ children }: Element) {
  const runs = children.map((child) => (child.name === 'r' ? child.child('t') : child))
  return unescaped(runs.map((run) => (run?.name === 't' ? run.text : '')).join(''))
}

function cellText(cell: Element, { strings, formatters }: Workbook): string {
  const [type = 'n', inline, value] = [cell.get('t'), cell.child('is'), cell.child('v')?.text]
  if (inline) return richText(inline)
  if (!value) {
    // A file that a script wrote has formulas without results.
    const formula = cell.child('f')?.text
    return formula && type !== 'str' ? `=${formula}` : ''
  }
  if (type === 'b') return value === '0' || value === 'false' ? 'FALSE' : 'TRUE'
  if (type === 'n') return formatters[Number(cell.get('s') ?? 0)]?.(Number(value)) ?? value
  const text = type === 's' ? strings[Number(value)] : unescaped(value)
  if (text === undefined) throw unreadable('damaged')
  return text
}

/** Counted from 0, so that of `C7` is 2. */
function columnOf(cell: Element) {
  const letters = /^[A-Z]{1,3}/.exec(cell.get('r') ?? '')?.[0]
  return letters ? [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1 : undefined
}

async function rowsOf(archive: Archive, path: string | undefined, workbook: Workbook) {
  const rows: string[][] = []
  let characters = 0
  await archive.xml(path, (element) => {
    if (element.name !== 'row') return false
    const row: string[] = []
    let column = -1
    for (const cell of element.all('c')) {
      column = columnOf(cell) ?? column + 1
      const text = cellText(cell, workbook)
      if (text) row[column] = text
      characters += text.length
    }
    characters += 3 * row.length
    if (characters > MAX_TEXT_CHARACTERS) throw textTooLong()
    if (row.length > 0) rows.push(row)
    return true
  })
  return rows
}

export async function read(bytes: Buffer) {
  const { archive, main } = await Archive.open(bytes, 'XLSX')
  const book = await archive.xml(main)
  if (book.name !== 'workbook') throw unreadable('damaged')
  const relations = await archive.relations(main)
  const strings: string[] = []
  await archive.related(relations, 'sharedStrings', (element) => {
    if (element.name === 'si') strings.push(richText(element))
    return element.name === 'si'
  })
  const isFrom1904 = ['1', 'true'].includes(book.child('workbookPr')?.get('date1904') ?? '')
  const formatters = numberFormatters(await archive.related(relations, 'styles'), isFrom1904)

  const writer = new SectionWriter()
  for (const sheet of book.all('sheet')) {
    const rows = await rowsOf(archive, relations.get(sheet.get(':id') ?? '')?.path, { strings, formatters })
    if (rows.length > 0)
      writer.add([{ kind: 'heading', level: 1, text: sheet.get('name') ?? '' }, ...sheetBlocks(rows)])
  }
  return writer.finish()
}
