// Picks a file's parser, and loads it when it is first needed.
import { type DocumentText, endingOf } from '../../shared/documents.ts'
import { Fault } from '../../shared/faults.ts'
import { saveAs, unreadable } from './refusals.ts'
import { decode } from './text/decode.ts'

interface Parser {
  read(bytes: Buffer): DocumentText | Promise<DocumentText>
}

const pdf = () => import('./pdf/index.ts')
const html = () => import('./text/html.ts')
const csv = () => import('./text/csv.ts')
const markdown = () => import('./text/markdown.ts')
const txt = () => import('./text/plain.ts')
const docx = () => import('./office/docx.ts')
const xlsx = () => import('./office/xlsx.ts')
const pptx = () => import('./office/pptx.ts')

const PARSERS = new Map<string, () => Promise<Parser>>(
  Object.entries({ pdf, docx, xlsx, pptx, html, htm: html, csv, tsv: csv, md: markdown, markdown, txt }),
)

/** What to save other office formats as. */
const SUCCESSORS = {
  DOCX: ['doc', 'docm', 'dot', 'dotx', 'odt', 'ott', 'rtf', 'pages', 'wps', 'wpd'],
  XLSX: ['xls', 'xlsb', 'xlsm', 'xlt', 'xltx', 'ods', 'ots', 'numbers'],
  PPTX: ['ppt', 'pptm', 'pps', 'ppsx', 'potx', 'odp', 'otp'],
}

function parserFor(ending: string, bytes: Buffer): () => Promise<Parser> {
  // A PDF or an RTF file can be valid UTF-8, and would still be nonsense as text.
  const start = bytes.toString('latin1', 0, 8)
  if (/^%PDF-\d/.test(start)) return pdf
  if (start.startsWith('{\\rtf')) throw saveAs('DOCX')
  const parser = PARSERS.get(ending)
  if (parser) return parser
  try {
    decode(bytes)
    return txt
  } catch {
    const successor = Object.entries(SUCCESSORS).find(([, endings]) => endings.includes(ending))
    throw successor ? saveAs(successor[0]) : unreadable('format')
  }
}

export async function readDocument(name: string, bytes: Buffer): Promise<DocumentText> {
  if (bytes.length === 0) throw unreadable('empty')
  // A parser that fails to load is not the file's fault, so this stays outside the `try`.
  const parser = await parserFor(endingOf(name), bytes)()
  try {
    const text = await parser.read(bytes)
    if (text.sections.length === 0) throw unreadable(text.unreadPages ? 'pictures' : 'empty')
    return text
  } catch (error) {
    throw error instanceof Fault ? error : unreadable('damaged')
  }
}
