// What an answer was given of people's documents. The gateway lists it, whatever the model says.
import type { Section } from './documents.ts'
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

export const partlySeenNotice = (names: string[]) => `The model did not see all of ${names.join(', ')}.`

/** For apps that show only text. */
export function sourcesLine({ sources = [], partlySeen = [], unsearched = [] }: Sources): string | undefined {
  const files = [...Map.groupBy(sources, ({ path }) => path)].slice(0, MOST_NAMED).map(([path, passages]) => {
    const pages = [...new Set(passages.flatMap(({ page }) => page ?? []))]
    return pages.length ? `${inCode(path)} p. ${pages.join(', ')}` : inCode(path)
  })
  const sentences = [
    unsearched.length > 0 && `${unsearched.map(inCode).join(', ')} could not be searched.`,
    partlySeen.length > 0 && partlySeenNotice(partlySeen.map(inCode)),
    files.length > 0 && `Sources: ${files.join('; ')}.`,
  ]
  return sentences.filter(Boolean).join(' ') || undefined
}

/** Where a passage stands, for a model to read and to cite. */
export const placeOf = (name: string, { page, heading }: Omit<Section, 'text'>) =>
  [name, page && `page ${page}`, heading].filter(Boolean).join(', ')
