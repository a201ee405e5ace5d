// What an answer was given of people's documents. The gateway lists it, whatever the model says.
import type { DocumentText, Section } from './documents.ts'
import type { Say } from './language.ts'
import type { FoundPassage } from './libraries.ts'
import { inCode } from './receipt.ts'

/** A passage that the model was shown. Without `library`, it is from an attachment. */
export type Source = FoundPassage & { library?: string }

export interface Sources {
  sources?: Source[]
  /** Attachments of which the model did not see all. */
  partlySeen?: string[]
  /** Libraries whose search failed. */
  unsearched?: string[]
}

const MOST_SOURCES = 40
const MOST_NAMED = 10

export function joinSources(one: Source[] = [], other: Source[] = []): Source[] {
  const keyOf = ({ library, path, page, text }: Source) => [library, path, page, text].join('\n')
  return [...new Map([...one, ...other].map((each) => [keyOf(each), each])).values()].slice(-MOST_SOURCES)
}

/** For apps that show only text. */
export function sourcesLine(say: Say, { sources = [], partlySeen = [], unsearched = [] }: Sources): string | undefined {
  const files = [...new Set(sources.map(({ path }) => path))].slice(0, MOST_NAMED).map((file) => {
    const pages = [...new Set(sources.flatMap(({ path, page }) => (path === file && page) || []))]
    return pages.length ? say('sources.pages', { file: inCode(file), pages: pages.join(', ') }) : inCode(file)
  })
  const sentences = [
    unsearched.length > 0 && say('sources.unsearched', { libraries: unsearched.map(inCode).join(', ') }),
    partlySeen.length > 0 && say('sources.partlySeen', { files: partlySeen.map(inCode).join(', ') }),
    files.length > 0 && say('sources.line', { files: files.join('; ') }),
  ]
  return sentences.filter(Boolean).join(' ') || undefined
}

/** Where a passage stands, for a model to read and to cite. */
export const placeOf = (name: string, { page, heading }: Omit<Section, 'text'>) =>
  [name, page && `page ${page}`, heading].filter(Boolean).join(', ')

/** The first few of a document's unread pages. */
export const pagesListed = (pages: number[]) => pages.slice(0, 20).join(', ') + (pages.length > 20 ? ', …' : '')

/** For a model, and for a library's notes. */
export const unreadPagesNote = ({ unreadPages: pages = [] }: Pick<DocumentText, 'unreadPages'>) =>
  pages.length ? `These pages have no text that can be read: ${pagesListed(pages)}.` : undefined
