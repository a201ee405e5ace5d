// A library is a folder that a daemon has indexed. To the gateway it is a tool server with these two tools.
import * as z from 'zod'
import { section } from './documents.ts'

export const SEARCH_TOOL = 'search_documents'
export const READ_TOOL = 'read_document'
export const MAX_FOUND = 20
export const MAX_QUERY_CHARACTERS = 2000

export const foundPassage = section.extend({ path: z.string() })

export const libraryState = z.object({
  /** Those that are indexed, or are still to be. */
  files: z.int(),
  /** Those among them that are not fully indexed yet. */
  pending: z.int(),
  skipped: z.int(),
  /** Why the first few skipped files were, and what was left out of others. */
  notes: z.array(z.object({ path: z.string(), note: z.string() })),
  embedder: z.string().optional(),
  /** What keeps it from working, or from getting its vectors. */
  trouble: z.string().optional(),
})

export type FoundPassage = z.infer<typeof foundPassage>
export type LibraryState = z.infer<typeof libraryState>
