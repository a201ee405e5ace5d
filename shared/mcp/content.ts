import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client'
import { parseStructure } from '../json.ts'

const MOST_SOUGHT = 100

/** What the model sees of a result: its content, and nothing of the envelope. */
export function contentOf({ content, structuredContent }: CallToolResult): string {
  const texts = content.map(textOfBlock)
  if (!texts.length && structuredContent !== undefined) return JSON.stringify(structuredContent)
  // Python servers send a list as one block for each item. As one list it can be cut by whole items.
  const isList = texts.length > 1 && texts.every(parseStructure)
  const text = (isList ? `[${texts.join(',')}]` : texts.join('\n')).toWellFormed()
  const isSummary = content.every(({ type }) => type === 'text') && !holdsAll(text, structuredContent)
  return isSummary ? `${text}\n${JSON.stringify(structuredContent)}` : text
}

/** Whether a text already gives the values in a structure, as it is or as JSON. */
function holdsAll(text: string, structure: unknown): boolean {
  if (structure === undefined) return true
  const written = new Set(valuesIn(parseStructure(text)))
  return valuesIn(structure)
    .filter((value) => !written.has(value))
    .take(MOST_SOUGHT)
    .every((value) => text.includes(String(value)))
}

function* valuesIn(value: unknown): Generator<unknown> {
  if (typeof value !== 'object') yield value
  else for (const member of Object.values(value ?? {})) yield* valuesIn(member)
}

function textOfBlock(block: ContentBlock): string {
  switch (block.type) {
    case 'text':
      return block.text
    case 'resource_link':
      return `[Link to ${block.name}: ${block.uri}]`
    case 'resource':
      return 'text' in block.resource ? block.resource.text : `[Binary file, not shown: ${block.resource.uri}]`
    default:
      return `[The tool returned ${block.mimeType} data, which can't be shown.]`
  }
}
