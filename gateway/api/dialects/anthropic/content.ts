import * as z from 'zod'
import type { Part } from '../../../../shared/chat.ts'
import { imagePart, textPart, toolCall } from '../../../../shared/chat.ts'
import { exactText } from '../common/exact-json.ts'
import { object, optional } from '../common/fields.ts'
import { filePart } from '../common/files.ts'
import { byType, flat, listOf, skipped, textOrList, unsupported } from '../common/shapes.ts'
import type { Fragment } from '../common/transcript.ts'

/** Claude Code's note to Anthropic's billing. It can change with each request, which would spoil the prompt cache. */
const ATTRIBUTION = /^x-anthropic-billing-header:.*\n*/

const blocksOf = <T>(block: z.ZodType<T[]>) => flat(textOrList(block, (text) => ({ type: 'text', text })))
const texts = (...all: (string | undefined)[]) => all.flatMap((text) => (text ? textPart(text) : []))
const file = z.unknown().transform(() => [filePart()])

const text = z.object({ text: z.string() }).transform((block) => texts(block.text))

const imageSource = byType<Part[]>({
  base64: z
    .object({ media_type: z.string(), data: z.string() })
    .transform(({ media_type, data }) => [imagePart(`data:${media_type};base64,${data}`)]),
  url: z.object({ url: z.string() }).transform(({ url }) => [imagePart(url)]),
  other: file,
})
const image = z.object({ source: imageSource }).transform(({ source }) => source)
const textAndImages = blocksOf(byType<Part[]>({ text, image, other: file }))

const documentSource = byType<Part[] | { data: string; media_type: string }>({
  base64: z.object({ media_type: z.string(), data: z.string() }),
  text: z.object({ data: z.string() }).transform(({ data }) => texts(data)),
  content: z.object({ content: textAndImages }).transform(({ content }) => content),
  other: file,
})

/** Its text needs no reading, and is still somebody's document and not the person's own words. */
function asDocument(filename = 'document', all: Part[]): Part[] {
  const sections = all.flatMap((part) => (part.type === 'text' ? { text: part.text } : []))
  return [{ type: 'file', file: { filename, document: { sections } } }, ...all.filter(({ type }) => type !== 'text')]
}

const partReaders = {
  text,
  image,
  document: z
    .object({ title: optional(z.string()), context: optional(z.string()), source: documentSource })
    .transform(({ title, context, source }) =>
      Array.isArray(source)
        ? [...texts(context), ...asDocument(title, source)]
        : [...texts(context), filePart(title, source.data, source.media_type)],
    ),
  search_result: z
    .object({ title: z.string(), source: z.string(), content: textAndImages })
    .transform(({ title, source, content }) => [...texts(title, source), ...content]),
  tool_reference: z.object({ tool_name: z.string() }).transform(({ tool_name }) => texts(tool_name)),
  container_upload: file,
  default: unsupported('a block needs a type'),
  // Redacted thinking, and what hosted tools did in a conversation that began elsewhere.
  other: skipped,
}
const parts = blocksOf(byType<Part[]>(partReaders))

const block = byType<(Part | Fragment)[]>({
  ...partReaders,
  thinking: z
    .object({ thinking: z.string() })
    .transform(({ thinking }): Fragment[] => [{ role: 'assistant', content: [], reasoning_content: thinking }]),
  tool_use: z
    .object({ id: z.string(), name: z.string(), input: object })
    .transform(({ id, name, input }): Fragment[] => [
      { role: 'assistant', content: [], tool_calls: [toolCall(id, name, exactText(input))] },
    ]),
  tool_result: z
    .object({ tool_use_id: z.string(), content: optional(parts), is_error: optional(z.boolean()) })
    .transform(({ tool_use_id, content = [], is_error }): Fragment[] => [
      { role: 'tool', tool_call_id: tool_use_id, content: is_error ? [textPart('Error:'), ...content] : content },
    ]),
})

/** Tool results come first, since they must follow their calls directly. */
const message = z
  .object({ role: z.enum(['user', 'assistant', 'system']), content: blocksOf(block) })
  .transform(({ role, content: blocks }): Fragment[] => {
    const fragments = blocks.filter((each) => 'role' in each)
    const content = blocks.filter((each) => 'type' in each)
    return content.length || !fragments.length ? [...fragments, { role, content }] : fragments
  })

export const fragments = flat(listOf(message)).refine((all) => all.length, 'expected at least one message')

export const system = parts.transform((all) =>
  all.flatMap((part) => (part.type === 'text' ? texts(part.text.replace(ATTRIBUTION, '')) : part)),
)
