import { getDocumentProxy } from 'unpdf'
import { PasswordException } from 'unpdf/pdfjs'
import { MAX_TEXT_CHARACTERS } from '../../../shared/documents.ts'
import { characterMapsPath } from '../paths.ts'
import { textTooLong, unreadable } from '../refusals.ts'
import { SectionWriter } from '../sections.ts'
import { checkIntact } from './damage.ts'
import { Layout } from './layout.ts'
import { LARGE_PICTURE_PIXELS, type Page, readPage, STAMP_CHARACTERS } from './page.ts'

async function pagesOf(bytes: Buffer): Promise<Page[]> {
  const pdf = await getDocumentProxy(new Uint8Array(bytes), {
    // Many Japanese, Chinese and Korean PDFs name a standard character map and don't include it.
    cMapUrl: characterMapsPath(),
    cMapPacked: true,
    // These serve only to draw. Without them the source and the build behave alike.
    standardFontDataUrl: undefined,
    wasmUrl: undefined,
    useSystemFonts: true,
    useWasm: false,
    maxImageSize: LARGE_PICTURE_PIXELS,
  }).catch((error) => {
    throw error instanceof PasswordException ? unreadable('locked') : error
  })
  try {
    const pages: Page[] = []
    let characters = 0
    for (let number = 1; number <= pdf.numPages; number++) {
      const source = await pdf.getPage(number)
      const page = await readPage(source)
      source.cleanup()
      pages.push(page)
      for (const { text } of page.lines) characters += text.length
      if (characters > MAX_TEXT_CHARACTERS) throw textTooLong()
    }
    return pages
  } finally {
    await pdf.loadingTask.destroy()
  }
}

/** Why nothing of worth was read, if that is so. A stamp that repeats on each page of a scan doesn't count. */
function problemOf(pages: Page[]) {
  if (pages.some(({ problem, lines, entries }) => entries.length > 0 || (!problem && lines.length > 0)))
    return undefined
  if (pages.some(({ problem }) => problem === 'unmapped')) return 'unmapped'
  const stamps = new Set(pages.flatMap(({ lines }) => lines.map(({ text }) => text.replace(/\p{N}/gu, ''))))
  return [...stamps].join('').length < STAMP_CHARACTERS ? pages.find(({ problem }) => problem)?.problem : undefined
}

export async function read(bytes: Buffer) {
  checkIntact(bytes)
  const pages = await pagesOf(bytes)
  const problem = problemOf(pages)
  if (problem) throw unreadable(problem)
  const layout = new Layout(pages.map(({ lines }) => lines))
  const writer = new SectionWriter()
  for (const [index, { lines, entries }] of pages.entries()) {
    writer.startPage(index + 1)
    writer.add([...layout.blocksOf(lines), { kind: 'paragraph', text: entries.join('\n') }])
  }
  return writer.finish(pages.flatMap(({ problem }, index) => (problem ? [index + 1] : [])))
}
