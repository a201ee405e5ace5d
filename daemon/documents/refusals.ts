// Why a file isn't read, in words for whoever sent it. Callers put the file's name in front.
import { MAX_FILE_BYTES, MAX_TEXT_CHARACTERS } from '../../shared/documents.ts'
import { Fault } from '../../shared/faults.ts'

const FORMATS = 'PDF, DOCX, XLSX, PPTX, HTML, CSV, Markdown or UTF-8 text'

const MESSAGES = {
  empty: 'It is empty, with no text to read. Check that it is the right file.',
  scan: 'It is a scan, with pictures of pages and no text. Run it through text recognition (OCR), or use the original document.',
  pictures: 'It holds only pictures and no text. Run it through text recognition (OCR), or use the original document.',
  locked: 'It is locked with a password. Save a copy without the password, and use that.',
  damaged: 'It is damaged or cut short, or is not the kind of file that its name says. Save or download it again.',
  openQuote: 'It is damaged or cut short: a quotation mark opens a cell and is never closed. Export it again.',
  bomb: 'It unpacks to far more than a document should, as a zip bomb does. If you trust it, split it into smaller files.',
  encoding: 'It is not UTF-8 text. Open it and save it again with the encoding UTF-8.',
  binary: `It holds binary data, and is not UTF-8 text as its name says. Save it as ${FORMATS}.`,
  format: `It is not in a format that can be read. Save it as ${FORMATS}.`,
  unmapped:
    "Its fonts don't say which characters they show, so its text would come out garbled. Export the PDF again, or run it through text recognition (OCR).",
  embedded: 'Its text is held in another document inside it. Open it in Word and save it again.',
  time: 'It took too long to read. Split it into smaller files.',
  memory: 'It needed too much memory to read. Split it into smaller files.',
}

export type Cause = keyof typeof MESSAGES

export const unreadable = (cause: Cause) =>
  new Fault('unreadable_document', MESSAGES[cause], { problem: `file_${cause}` })

export const saveAs = (format: string) =>
  new Fault('unreadable_document', `It is in an office format that can't be read. Save it as ${format} or PDF.`, {
    problem: 'file_format',
  })

export const fileTooLarge = () =>
  new Fault('too_large', `It is larger than ${MAX_FILE_BYTES / 1e6} MB. Split it into smaller files.`, {
    problem: 'file_too_long',
  })

export const textTooLong = () =>
  new Fault(
    'too_large',
    `It has more than ${MAX_TEXT_CHARACTERS / 1e6} million characters of text. Split it into smaller files.`,
    { problem: 'file_too_long' },
  )
