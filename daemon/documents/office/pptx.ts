import { type Block, flatten, listItem } from '../blocks.ts'
import { unreadable } from '../refusals.ts'
import { SectionWriter } from '../sections.ts'
import { Archive, pathsOf } from './archive.ts'
import { drawingBlocks, drawnText } from './drawings.ts'
import type { Element } from './xml.ts'

const TITLES = ['title', 'ctrTitle']
/** What repeats on every slide: its number, the date, the header and the footer. */
const MARGINS = ['sldNum', 'dt', 'hdr', 'ftr']

const paragraphsOf = (element: Element) => element.all('p').map(drawnText).join('\n')

function shapeBlocks(shape: Element): Block[] {
  const role = shape.all('ph')[0]?.get('type') ?? ''
  if (MARGINS.includes(role)) return []
  if (TITLES.includes(role)) return [{ kind: 'heading', level: 1, text: paragraphsOf(shape) }]
  const lines = shape.all('p').flatMap((paragraph) => {
    const text = drawnText(paragraph).trim()
    const properties = paragraph.child('pPr')
    const depth = Number(properties?.get('lvl')) || 0
    const isItem = depth > 0 || properties?.child('buChar') || properties?.child('buAutoNum')
    return text ? [isItem ? flatten([listItem(depth, '-', text)]) : text] : []
  })
  return [{ kind: 'paragraph', text: lines.join('\n') }]
}

function blocksOf(element: Element): Block[] {
  if (element.name === 'sp') return shapeBlocks(element).filter((block) => flatten([block]).trim())
  // A merged cell is followed by empty ones, so the columns stay in place.
  if (element.name === 'tbl')
    return [{ kind: 'table', rows: element.all('tr').map((row) => row.all('tc').map(paragraphsOf)) }]
  return (element.name === 'AlternateContent' ? element.children.slice(0, 1) : element.children).flatMap(blocksOf)
}

export async function read(bytes: Buffer) {
  const { archive, main } = await Archive.open(bytes, 'PPTX')
  const presentation = await archive.xml(main)
  if (presentation.name !== 'presentation') throw unreadable('damaged')
  const slides = await archive.relations(main)
  const writer = new SectionWriter()
  const unreadPages: number[] = []
  for (const [index, entry] of (presentation.child('sldIdLst')?.children ?? []).entries()) {
    const path = slides.get(entry.get(':id') ?? '')?.path ?? ''
    const shapes = blocksOf(await archive.xml(path))
    const relations = await archive.relations(path)
    const notes = await archive.related(relations, 'notesSlide')
    const spoken = notes ? flatten(blocksOf(notes)) : ''
    const blocks = [
      ...shapes.filter(({ kind }) => kind === 'heading'),
      ...shapes.filter(({ kind }) => kind !== 'heading'),
      ...(await drawingBlocks(archive, relations)),
    ]
    if (blocks.length === 0 && pathsOf(relations, 'image').length > 0) unreadPages.push(index + 1)
    if (spoken) blocks.push({ kind: 'paragraph', text: `Speaker notes: ${spoken}` })
    writer.startPage(index + 1)
    // A slide without a title does not stand under the one before.
    writer.startHeading(1, '')
    writer.add(blocks)
  }
  return writer.finish(unreadPages)
}
