import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client'
import { parseStructure } from '../json.ts'

/** What the model sees of a result: its content, and nothing of the envelope. */
export function contentOf({ content, structuredContent }: CallToolResult): string {
  const texts = content.map(textOfBlock)
  if (!texts.length && structuredContent !== undefined) return JSON.stringify(structuredContent)
  // Python servers send a list as one block for each item. As one list it can be cut by whole items.
  const isList = texts.length > 1 && texts.every(parseStructure)
  return (isList ? `[${texts.join(',')}]` : texts.join('\n')).toWellFormed()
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
