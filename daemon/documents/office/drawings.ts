// Charts and SmartArt keep their text in parts of their own.
import { type Block, listItem } from '../blocks.ts'
import type { Archive, Relation } from './archive.ts'
import type { Element } from './xml.ts'

/** Of a paragraph in a shape, a chart or a diagram. */
export function drawnText(element: Element): string {
  if (element.name === 't') return element.text
  if (element.name === 'AlternateContent') return element.children[0] ? drawnText(element.children[0]) : ''
  return element.name === 'br' ? '\n' : element.children.map(drawnText).join('')
}

function points(source: Element | undefined) {
  const values: string[] = []
  for (const point of source?.all('pt') ?? []) {
    const index = Number(point.get('idx'))
    // No sheet has more rows than this.
    if (index < 2 ** 20) values[index] ??= point.child('v')?.text ?? ''
  }
  return Array.from(values, (value) => value ?? '')
}

/** A chart's titles, and then its figures with a row for each category. */
function chartBlocks(chart: Element): Block[] {
  const series = chart.all('ser')
  const categories = points(series[0]?.child('cat') ?? series[0]?.child('xVal'))
  const columns = series.map((each) => points(each.child('val') ?? each.child('yVal')))
  const header = ['', ...series.map((each) => each.child('tx')?.all('v')[0]?.text ?? '')]
  const rows = (columns[0] ?? []).map((_, row) => [categories[row] ?? '', ...columns.map((each) => each[row] ?? '')])
  return [
    ...chart.all('title').map((title): Block => ({ kind: 'paragraph', text: drawnText(title) })),
    { kind: 'table', rows: [header, ...rows] },
  ]
}

export async function drawingBlocks(archive: Archive, relations: Map<string, Relation>): Promise<Block[]> {
  const found: Block[][] = []
  for (const { type, path } of relations.values()) {
    if (type === 'chart') found.push(chartBlocks(await archive.xml(path)))
    if (type !== 'diagramData') continue
    const texts = (await archive.xml(path)).all('p').map(drawnText)
    found.push(texts.filter(Boolean).map((text) => listItem(0, '-', text)))
  }
  return found.flat()
}
