// A page's text as pdf.js gives it: short runs, each with its place.
import type { PDFPageProxy } from 'unpdf/pdfjs'
import { ordinary } from './characters.ts'

/** Places are measured along the direction of writing and across it, so turned and vertical text are no special case. */
export interface Run {
  text: string
  start: number
  end: number
  /** It grows from one line to the next. */
  baseline: number
  size: number
  font: string
  followsSpace: boolean
  isRightToLeft: boolean
  /** In a tagged PDF, the table's row and cell that it is in. */
  row?: object
  cell?: object
}

interface Tag {
  role?: string
  id?: string
  children?: Tag[]
}

type Cells = Map<string | undefined, Pick<Run, 'row' | 'cell'>>

function findCells(tag: Tag, cells: Cells, place: Pick<Run, 'row' | 'cell'> = {}) {
  if (tag.id) cells.set(tag.id, place)
  for (const child of tag.children ?? []) findCells(child, cells, tag.role === 'TR' ? { row: tag, cell: child } : place)
}

export async function runsOf(page: PDFPageProxy): Promise<Run[]> {
  const { items } = await page.getTextContent({ includeMarkedContent: true })
  const cells: Cells = new Map()
  // Tags only help, so broken ones are no reason to refuse the text.
  const tags = await page.getStructTree().catch(() => null)
  if (tags) findCells(tags, cells)
  const isJapanese = items.some((item) => 'str' in item && /[\u3041-\u30fa]/.test(item.str))

  const runs: Run[] = []
  const marks: (string | undefined)[] = []
  let followsSpace = false
  for (const item of items) {
    if (!('str' in item)) {
      if (item.type === 'endMarkedContent') marks.pop()
      else marks.push(item.id ?? marks.at(-1))
    } else if (!item.str.trim()) {
      followsSpace ||= item.str !== ''
    } else {
      const [a = 1, b = 0, c = 0, d = 1, x = 0, y = 0] = item.transform as number[]
      const isVertical = item.dir === 'ttb'
      const angle = Math.atan2(b, a) - (isVertical ? Math.PI / 2 : 0)
      const start = x * Math.cos(angle) + y * Math.sin(angle)
      runs.push({
        text: ordinary(item.str, isJapanese),
        start,
        end: start + (isVertical ? item.height : item.width),
        baseline: x * Math.sin(angle) - y * Math.cos(angle),
        size: Math.round(2 * (Math.abs(a * d - b * c) / Math.hypot(a, b) || 1)) / 2,
        font: item.fontName,
        followsSpace,
        isRightToLeft: item.dir === 'rtl',
        ...cells.get(marks.at(-1)),
      })
      followsSpace = false
    }
  }
  return runs
}
