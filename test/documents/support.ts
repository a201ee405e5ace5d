import { readFileSync } from 'node:fs'
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate'
import { afterAll, expect } from 'vitest'
import { DocumentReader } from '../../daemon/documents/index.ts'
import type { DocumentText } from '../../shared/documents.ts'

export const never = new AbortController().signal
export const file = (name: string) => readFileSync(new URL(`files/${name}`, import.meta.url))
export const textOf = ({ sections }: DocumentText) => sections.map(({ text }) => text).join('\n\n')
export const refusal = (words: string, code = 'unreadable_document') => ({
  code,
  message: expect.stringContaining(words),
})

/** A reader for a whole test file. Without content, it reads the fixture of that name. */
export function sharedReader() {
  const reader = new DocumentReader()
  afterAll(() => reader.close())
  return (name: string, content: string | Uint8Array = file(name)) =>
    reader.read(name, typeof content === 'string' ? Buffer.from(content) : content, never)
}

/** An Office fixture with some of its parts changed or added. */
export function edited(name: string, edits: Record<string, (xml: string) => string>) {
  const parts = unzipSync(file(name))
  for (const [path, edit] of Object.entries(edits)) parts[path] = strToU8(edit(strFromU8(parts[path] ?? Buffer.of())))
  return zipSync(parts)
}

export const docxWith = (body: string) =>
  edited('notice-ja.docx', { 'word/document.xml': (xml) => xml.replace(/(?<=<w:body>).*(?=<\/w:body>)/s, () => body) })

export const xlsxWith = (rows: string, edits: Parameters<typeof edited>[1] = {}) =>
  edited('budget.xlsx', {
    'xl/worksheets/sheet1.xml': (xml) => xml.replace(/(?<=<sheetData>).*(?=<\/sheetData>)/s, () => rows),
    ...edits,
  })

/** A PDF of one page, for what neither LibreOffice nor Chromium writes. pdf.js finds its objects without a table. */
export function pdfWith(
  content: string | Buffer,
  { font = '/Subtype/Type1/BaseFont/Helvetica', page = '', stream = '' } = {},
) {
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    '<</Type/Pages/Kids[3 0 R]/Count 1>>',
    `<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>${page}>>`,
    `<</Length ${content.length}${stream}>>\nstream\n${content.toString('latin1')}\nendstream`,
    `<</Type/Font${font}>>`,
  ]
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join('')
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<</Root 1 0 R>>\n%%EOF\n`, 'latin1')
}

const descriptor = '/FontDescriptor<</Type/FontDescriptor/FontName/MS-Mincho/Flags 6>>'

/** It names one of Adobe's character maps, as Japanese PDFs without their fonts do. */
export const pdfWithNamedMap = pdfWith('BT /F 12 Tf 50 700 Td <93fa967b8cea> Tj ET', {
  font: `/Subtype/Type0/BaseFont/MS-Mincho/Encoding/90ms-RKSJ-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType2/BaseFont/MS-Mincho${descriptor}/CIDSystemInfo<</Registry(Adobe)/Ordering(Japan1)/Supplement 2>>>>]`,
})
