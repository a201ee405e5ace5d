// A document as text. The daemon reads it, for attachments and for libraries alike.
import * as z from 'zod'

/** A run of text on one page and under one heading. */
export const section = z.object({
  /** Paragraphs have a blank line between them. A heading is a line that starts with `#`, and a table row one with `|`. */
  text: z.string(),
  /** Of a PDF, or a slide, counted from 1. */
  page: z.int().positive().optional(),
  /** The headings that it stands under, joined by ` > `, or a sheet's name. */
  heading: z.string().optional(),
})

export const documentText = z.object({
  sections: z.array(section),
  /** Pages or slides that are pictures or have no usable text, in a document whose other pages have text. */
  unreadPages: z.array(z.int().positive()).optional(),
})

export type Section = z.infer<typeof section>
export type DocumentText = z.infer<typeof documentText>

export const MAX_FILE_BYTES = 50e6
/** Of one file's text. */
export const MAX_TEXT_CHARACTERS = 5e6

/** The endings of the files that can be read. */
export const DOCUMENT_ENDINGS = ['pdf', 'docx', 'xlsx', 'pptx', 'html', 'htm', 'csv', 'tsv', 'md', 'markdown', 'txt']

export const endingOf = (name: string) => /\.(\w+)$/.exec(name)?.[1]?.toLowerCase() ?? ''
