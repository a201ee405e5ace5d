import * as z from 'zod'
import type { Part } from '../../../../shared/chat.ts'
import { imagePart, textPart, toolCall } from '../../../../shared/chat.ts'
import { optional } from '../common/fields.ts'
import { filePart } from '../common/files.ts'
import { byType, flat, listOf, skipped, textOrList, unsupported } from '../common/shapes.ts'
import type { Fragment } from '../common/transcript.ts'
import { recentTexts } from './recent-texts.ts'
import { customArguments, identity, modelsName, type Offer, offers } from './tools.ts'

export const STATELESS = 'hearthgate keeps no responses, so send the whole conversation as input'

const text = z.object({ text: z.string() }).transform((part) => textPart(part.text))

const part = byType<Part>({
  input_text: text,
  output_text: text,
  text,
  refusal: z.object({ refusal: z.string() }).transform(({ refusal }) => textPart(refusal)),
  input_image: z
    .object({ image_url: z.string('expected a data: URL, since there are no stored files') })
    .transform(({ image_url }) => imagePart(image_url)),
  input_file: z
    .object({ filename: optional(z.string()), file_data: optional(z.string()) })
    .transform(({ filename, file_data }) => filePart(filename, file_data)),
  other: unsupported('only text, images and files are supported, not audio'),
})

const content = textOrList(part, (text) => ({ type: 'text', text }))

const said = (fields: Partial<Fragment>): Fragment[] => [{ role: 'assistant', content: [], ...fields }]

const message = z
  .object({ role: z.enum(['system', 'developer', 'user', 'assistant']), content })
  .transform(({ role, content }): Fragment[] => [{ role: role === 'developer' ? 'system' : role, content }])

const thoughts = optional(listOf(z.object({ text: z.string() })))

const reasoning = z.object({ content: thoughts, summary: thoughts }).transform(({ content, summary = [] }) => {
  const thought = (content?.length ? content : summary).map(({ text }) => text).join('\n\n')
  return thought ? said({ reasoning_content: thought }) : []
})

const call = z.object({ ...identity, call_id: z.string() })
const called = (item: z.output<typeof call>, input: string) =>
  said({ tool_calls: [toolCall(item.call_id, modelsName(item), input)] })

const result = z
  .object({ call_id: z.string(), output: content })
  .transform(({ call_id, output }): Fragment[] => [{ role: 'tool', tool_call_id: call_id, content: output }])

const reference = z.object({ id: z.string() }).transform(({ id }, context) => {
  // Models are not shown their past reasoning, so nothing is lost with it.
  if (id.startsWith('rs_')) return []
  const text = recentTexts.get(id)
  if (text !== undefined) return said({ content: [textPart(text)] })
  context.addIssue(`${STATELESS}. In the Vercel AI SDK, set providerOptions: { openai: { store: false } }`)
  return z.NEVER
})

const item = byType<(Fragment | Offer)[]>({
  default: message,
  message,
  reasoning,
  function_call: call.extend({ arguments: z.string() }).transform((item) => called(item, item.arguments || '{}')),
  custom_tool_call: call.extend({ input: z.string() }).transform((item) => called(item, customArguments(item.input))),
  function_call_output: result,
  custom_tool_call_output: result,
  item_reference: reference,
  additional_tools: z.object({ tools: offers }).transform(({ tools }) => tools),
  compaction: unsupported('a history that OpenAI compacted can be read only there'),
  // What hosted tools did in a conversation that began elsewhere.
  other: skipped,
})

export const input = flat(textOrList(item, (content) => ({ role: 'user', content }))).transform((items) => ({
  fragments: items.filter((each) => 'role' in each),
  tools: items.filter((each) => 'spec' in each),
}))
