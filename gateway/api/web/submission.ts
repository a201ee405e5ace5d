// What a page may send, and what that does to a conversation's entries.
import * as z from 'zod'
import type { Answer, Draft, Entry, Question, Submission } from '../../../shared/api/conversations.ts'
import { MAX_ATTACHED_TEXT_BYTES, MAX_ATTACHMENTS } from '../../../shared/attachments.ts'
import { newId } from '../../../shared/chat.ts'
import { documentText } from '../../../shared/documents.ts'
import { Fault } from '../../../shared/faults.ts'
import { mayHaveChanged } from '../../../shared/receipt.ts'
import { pack } from '../../../shared/tunnel/json.ts'

const MAX_ENTRIES = 2000

const photo = z
  .string()
  .max(1_900_000, 'a photo may have 1.4 MB')
  .regex(/^data:image\/(jpeg|png|webp);base64,[A-Za-z0-9+/]+={0,2}$/, 'send a JPEG, PNG or WebP image')

const message = z.string().max(200_000, 'a message may have 200,000 characters').default('')

export const fileName = z.string().min(1).max(255)

const attachment = documentText
  .extend({ name: fileName })
  .refine(({ name, ...text }) => pack(text).length <= MAX_ATTACHED_TEXT_BYTES, 'a document may have 1.9 MB of text')
const documents = z
  .array(attachment)
  .max(MAX_ATTACHMENTS, `send at most ${MAX_ATTACHMENTS} documents at a time`)
  .default([])

export const draft: z.ZodType<Required<Draft>> = z.object({ model: z.string(), text: message, documents })

export const submission: z.ZodType<Required<Submission>> = z
  .object({
    action: z.enum(['ask', 'edit', 'retry', 'continue']),
    position: z.int().nonnegative(),
    model: z.string(),
    text: message,
    photos: z.array(photo).max(4, 'send at most 4 photos at a time').default([]),
    documents,
    homeOnly: z.boolean().default(false),
    mayGoTo: z.array(z.string()).default([]),
  })
  .refine(
    ({ action, text, photos, documents }) => action !== 'ask' || text.trim() || photos.length + documents.length,
    'write a message',
  )

/** The entries that take the place of all from the submission's position on: the answer, and any question before it. */
export function entriesFor(
  { action, position, model, text, mayGoTo }: Required<Submission>,
  stored: Entry[],
  attached: Pick<Question, 'photos' | 'documents'>,
): { question?: Question; answer: Answer } {
  const answer: Answer = { role: 'assistant', model, text: '', reasoning: '', steps: [], request: newId(''), mayGoTo }
  const asking = ({ photos, documents }: typeof attached) => ({
    question: { role: 'user', text, photos, documents } satisfies Question,
    answer,
  })
  const there = stored[position]
  if (position >= MAX_ENTRIES)
    throw new Fault('conflict', `This conversation has ${MAX_ENTRIES} messages. Start a new one.`)
  if (action === 'ask' && position === stored.length) return asking(attached)
  if (action === 'edit' && there?.role === 'user') return asking(there)
  if (action === 'retry' && there?.role === 'assistant') {
    // What has left the house, or has been changed, stays on the label, whoever answers this time.
    const { reason, sentTo, writes } = there.report ?? {}
    const changed = writes?.filter(mayHaveChanged)
    const report = { ...(reason && { reason, sentTo }), ...(changed?.length && { writes: changed }) }
    return { answer: { ...answer, request: there.request ?? answer.request, report } }
  }
  if (action === 'continue' && there?.role === 'assistant' && position === stored.length - 1)
    return { answer: { request: answer.request, ...there, mayGoTo, end: undefined, error: undefined } }
  throw new Fault('conflict', 'This conversation has changed on another device. Look at it again first.')
}
