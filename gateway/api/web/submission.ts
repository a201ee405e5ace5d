// What a page may send, and what that does to a conversation's entries.
import * as z from 'zod'
import {
  type Answer,
  type Change,
  type Draft,
  type Entry,
  MAX_MESSAGE_CHARACTERS,
  MAX_PHOTOS,
  type Question,
  type Submission,
} from '../../../shared/api/conversations.ts'
import { MAX_ATTACHED_TEXT_BYTES, MAX_ATTACHMENTS } from '../../../shared/attachments.ts'
import { newId } from '../../../shared/chat.ts'
import { documentText } from '../../../shared/documents.ts'
import { Fault } from '../../../shared/faults.ts'
import { isLanguage, type Language } from '../../../shared/language.ts'
import { mayHaveChanged } from '../../../shared/receipt.ts'
import { pack } from '../../../shared/tunnel/json.ts'

const photo = z
  .string()
  .max(1_900_000, 'a photo may have 1.4 MB')
  .regex(/^data:image\/(jpeg|png|webp);base64,[A-Za-z0-9+/]+={0,2}$/, 'send a JPEG, PNG or WebP image')

const message = z.string().max(MAX_MESSAGE_CHARACTERS, 'a message may have 200,000 characters').default('')

export const fileName = z.string().min(1).max(255)

const attachment = documentText
  .extend({ name: fileName })
  .refine(({ name, ...text }) => pack(text).length <= MAX_ATTACHED_TEXT_BYTES, 'a document may have 1.9 MB of text')
const documents = z
  .array(attachment)
  .max(MAX_ATTACHMENTS, `send at most ${MAX_ATTACHMENTS} documents at a time`)
  .default([])

export const language = z.custom<Language>(isLanguage)

const id = z.string().regex(/^\w{16,64}$/)

export const change = z.object({ id: id.default(() => newId('')), base: z.string().optional() })

export const draft: z.ZodType<Required<Draft>> = z.object({ model: z.string(), text: message, documents })

export const submission: z.ZodType<Submission> = change
  .extend({
    conversationId: id.optional(),
    action: z.enum(['ask', 'edit', 'retry', 'continue']),
    position: z.int().nonnegative(),
    model: z.string(),
    text: message,
    photos: z.array(photo).max(MAX_PHOTOS, `send at most ${MAX_PHOTOS} photos at a time`).default([]),
    documents,
    homeOnly: z.boolean().default(false),
    mayGoTo: z.array(z.string()).default([]),
    language: language.default('en'),
  })
  .refine(
    ({ action, text, photos, documents }) => action !== 'ask' || text.trim() || photos.length + documents.length,
    'write a message',
  )

export const changedElsewhere = () =>
  new Fault('conflict', 'This has changed on another device.', { problem: 'changed_elsewhere' })

/** Throws if the sender has not seen the version that holds now. */
export function checkBase({ base }: Pick<Change, 'base'>, version: string): void {
  if (base !== undefined && base !== version) throw changedElsewhere()
}

/** The entries that are to be shown from the submission's position on: the answer, and any question before it. */
export function entriesFor(
  { id: change, action, position, model, text, mayGoTo }: Submission,
  shown: Entry[],
  attached: Pick<Question, 'photos' | 'documents'>,
): { question?: Question; answer: Answer } {
  const request = newId('')
  const answer: Answer = { role: 'assistant', change, model, text: '', reasoning: '', steps: [], request, mayGoTo }
  const asking = ({ photos, documents }: typeof attached) => ({
    question: { role: 'user', change, text, photos, documents } satisfies Question,
    answer,
  })
  const there = shown[position]
  if (action === 'ask' && position === shown.length) return asking(attached)
  if (action === 'edit' && there?.role === 'user') return asking(there)
  if (there?.role !== 'assistant' || position !== shown.length - 1) throw changedElsewhere()
  if (action === 'retry') {
    // What has left the house, or has been changed, stays on the label, whoever answers this time.
    const { reason, sentTo, writes } = there.report ?? {}
    const changed = writes?.filter(mayHaveChanged)
    const report = { ...(reason && { reason, sentTo }), ...(changed?.length && { writes: changed }) }
    return { answer: { ...answer, request: there.request ?? request, report } }
  }
  if (action !== 'continue') throw changedElsewhere()
  const { end, problem, error, versions, ...written } = there
  return { answer: { request, ...written, change, mayGoTo } }
}

/** Whether another try has failed with nothing to show or to own up to, so that the earlier answer is the better one. */
export const cameToNothing = (retried: Answer, earlier: Entry) =>
  earlier.role === 'assistant' &&
  earlier.text !== '' &&
  retried.end === 'error' &&
  !retried.text &&
  !retried.steps.length &&
  retried.report?.sentTo?.length === earlier.report?.sentTo?.length
