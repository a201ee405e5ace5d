import { type Block, flatten, listItem, oneLine } from '../blocks.ts'
import { unreadable } from '../refusals.ts'
import { SectionWriter } from '../sections.ts'
import { Archive, pathsOf } from './archive.ts'
import { Numbering } from './docx-numbering.ts'
import { Styles } from './docx-styles.ts'
import { drawingBlocks } from './drawings.ts'
import type { Element } from './xml.ts'

/** Tracked deletions, the readings over Japanese words, and properties. */
const SKIPPED = new Set(['del', 'moveFrom', 'rt', 'pPr', 'rPr', 'sdtPr'])
const CHARACTERS = new Map(Object.entries({ tab: '\t', ptab: '\t', br: '\n', cr: '\n', noBreakHyphen: '-' }))
/** The parts of a formula that would run together, as a half would into 12. */
const FORMULA_MARKS = new Map(Object.entries({ num: '', den: '/', sup: '^', sub: '_' }))
/** More than Word allows. */
const MAX_COLUMN_SPAN = 100

/** A text box is written twice, once for older programs, and only the first is read. */
const contentOf = ({ name, children }: Element) =>
  SKIPPED.has(name) ? [] : name === 'AlternateContent' ? children.slice(0, 1) : children

const emptyCells = (count: number) => Array<string>(Math.max(0, Math.min(count || 0, MAX_COLUMN_SPAN))).fill('')

class Body {
  /** By their kind and id, such as `footnote 2`. */
  readonly notes = new Map<string, Element>()
  readonly #styles: Styles
  readonly #numbering: Numbering
  /** Text boxes and notes, which follow the paragraph or table that they belong to. */
  #asides: Block[][] = []
  #noteCount = 0

  constructor(styles: Styles, numbering: Numbering) {
    this.#styles = styles
    this.#numbering = numbering
  }

  read(element: Element): Block[] {
    this.#asides = []
    return [this.#blocks(element), ...this.#asides].flat()
  }

  #blocks(element: Element): Block[] {
    if (element.name === 'p') return this.#paragraph(element)
    if (element.name === 'tbl') return [{ kind: 'table', rows: element.all('tr').map((row) => this.#row(row)) }]
    return contentOf(element).flatMap((child) => this.#blocks(child))
  }

  #paragraph(paragraph: Element): Block[] {
    const properties = paragraph.child('pPr')
    const text = this.#text(paragraph).trim()
    if (!text && properties?.child('rPr')?.child('del')) return []
    const { headingLevel, list, depth } = this.#styles.describe(properties)
    const marker = this.#numbering.next(list, depth)
    if (!text) return []
    if (headingLevel) return [{ kind: 'heading', level: headingLevel, text: `${marker} ${text}` }]
    return [marker ? listItem(depth, marker, text) : { kind: 'paragraph', text }]
  }

  #row(row: Element): string[] {
    if (row.child('trPr')?.child('del')) return []
    const cells = row.all('tc').flatMap((cell) => {
      const span = Number(cell.child('tcPr')?.value('gridSpan'))
      return [flatten(this.#blocks(cell)), ...emptyCells(span - 1)]
    })
    return [...emptyCells(Number(row.child('trPr')?.value('gridBefore'))), ...cells]
  }

  #text(element: Element): string {
    const { name } = element
    if (name === 't') return element.text
    if (name === 'footnoteReference' || name === 'endnoteReference') return this.#note(element)
    if (name === 'txbxContent') {
      this.#asides.push(this.#blocks(element))
      return ''
    }
    const text = CHARACTERS.get(name) ?? contentOf(element).reduce((sum, child) => sum + this.#text(child), '')
    return text && FORMULA_MARKS.has(name) ? `${FORMULA_MARKS.get(name)}(${text})` : text
  }

  #note(reference: Element) {
    const key = `${reference.name.replace('Reference', '')} ${reference.get('id')}`
    const note = this.notes.get(key)
    if (!note) return ''
    // Otherwise a note that refers to itself would never end.
    this.notes.delete(key)
    const mark = `[^${++this.#noteCount}]`
    this.#asides.push([{ kind: 'paragraph', text: `${mark}: ${oneLine(flatten(this.#blocks(note)))}` }])
    return mark
  }
}

export async function read(bytes: Buffer) {
  const { archive, main } = await Archive.open(bytes, 'DOCX')
  const relations = await archive.relations(main)
  const body = new Body(
    new Styles(await archive.related(relations, 'styles')),
    new Numbering(await archive.related(relations, 'numbering')),
  )
  for (const type of ['footnotes', 'endnotes'])
    for (const note of (await archive.related(relations, type))?.children ?? [])
      body.notes.set(`${note.name} ${note.get('id')}`, note)

  const writer = new SectionWriter()
  // A letterhead holds addresses and dates. Each is written once, and a bare page number not at all.
  const addMargins = async (type: string) => {
    const texts = new Set<string>()
    for (const path of pathsOf(relations, type)) texts.add(flatten(body.read(await archive.xml(path))))
    for (const text of texts) if (!/^\P{L}{0,7}$/u.test(text)) writer.add([{ kind: 'paragraph', text }])
  }
  await addMargins('header')
  let hasText = false
  const document = await archive.xml(main, (element, parent) => {
    if (parent.name !== 'body') return false
    // Another document pasted in whole, which only Word itself unpacks when it saves the file.
    if (element.name === 'altChunk') throw unreadable('embedded')
    const blocks = body.read(element)
    hasText ||= /[^\s,;]/.test(flatten(blocks))
    writer.add(blocks)
    return true
  })
  if (document.name !== 'document') throw unreadable('damaged')
  const drawings = await drawingBlocks(archive, relations)
  if (!hasText && drawings.length === 0 && pathsOf(relations, 'image').length > 0) throw unreadable('pictures')
  writer.add(drawings)
  await addMargins('footer')
  return writer.finish()
}
