import * as z from 'zod'
import { newId } from '../../../shared/chat.ts'
import type { Answer, ConversationInfo, Entry, Question } from '../../../shared/conversation.ts'
import type { Backend } from '../../../shared/events.ts'
import { Fault } from '../../../shared/faults.ts'
import { startOf } from '../../../shared/mcp/cut.ts'
import type { Caller } from '../../access/index.ts'
import { continuing } from '../../policies/failover/continuation.ts'
import type { Services } from '../../services.ts'
import { type Archive, newConversation } from '../../state/conversations.ts'
import { messagesOf } from './history.ts'
import { interrupted, LiveAnswer } from './live-answer.ts'

const MAX_ENTRIES = 2000
const TITLE_CHARACTERS = 60

const photo = z
  .string()
  .max(1_900_000, 'a photo may have 1.4 MB')
  .regex(/^data:image\/(jpeg|png|webp);base64,[A-Za-z0-9+/]+={0,2}$/, 'send a JPEG, PNG or WebP image')

export const move = z
  .object({
    /** `ask` and `edit` carry a question; `retry` and `continue` are about the answer at `position`. */
    action: z.enum(['ask', 'edit', 'retry', 'continue']),
    position: z.int().nonnegative(),
    model: z.string(),
    homeOnly: z.boolean(),
    text: z.string().max(200_000, 'a message may have 200,000 characters').default(''),
    photos: z.array(photo).max(4, 'send at most 4 photos at a time').default([]),
  })
  .refine(({ action, text, photos }) => action !== 'ask' || text.trim() || photos.length, 'write a message')

type Move = z.output<typeof move>

/** Starts answers, and keeps those that are being written. */
export class Talk {
  readonly live = new Map<string, LiveAnswer>()
  readonly #archive: Archive
  readonly #services: Services

  constructor(archive: Archive, services: Services) {
    this.#archive = archive
    this.#services = services
  }

  entries(id: string): Entry[] {
    const live = this.live.get(id)
    return this.#archive.entries(id).map((entry, position) => {
      if (entry.role === 'user') return entry
      return position === live?.position ? live.answer : interrupted(entry)
    })
  }

  /** Without `known`, it starts a conversation. Nothing is changed if the request is refused. */
  make(caller: Caller, origin: string, asked: Move, known?: ConversationInfo) {
    const { inference, assistants } = this.#services
    const { action, position, model } = asked
    if (known && this.live.has(known.id)) throw new Fault('conflict', 'An answer is still being written.')
    const stored = known ? this.entries(known.id) : []
    const photos = new Map(asked.photos.map((url) => [newId('p_'), url]))
    const added = additions(asked, stored, [...photos.keys()])
    const answer = added.at(-1) as Answer
    const listing = inference.model(caller, model)
    if (photos.size && !listing.vision) throw new Fault('bad_request', `${listing.name} can't see images.`)
    // What home tools returned stays in the answers, and must not leave with a later question to another model.
    const homeOnly = asked.homeOnly || (listing.assistant && !assistants.mayUseCloud(listing.name))
    const title = startOf(asked.text.trim().replace(/\s+/g, ' '), TITLE_CHARACTERS) || 'Photo'
    const info = known
      ? { ...known, model, homeOnly, updatedAt: Date.now() }
      : newConversation({ title, model, homeOnly })

    const photoOf = (id: string) => (listing.vision ? (photos.get(id) ?? this.#archive.photo(info.id, id)) : undefined)
    const chat = {
      model,
      messages: messagesOf([...stored.slice(0, position), ...added.slice(0, -1)], photoOf),
      params: {},
    }
    const stop = new AbortController()
    const options = {
      api: 'web',
      stream: true,
      interactive: true,
      origin,
      route: homeOnly ? ('local' as const) : undefined,
    }
    const backend: Backend = (each) => inference.chat(caller, each, options, stop).events
    const events = (action === 'continue' && answer.text ? continuing(backend, answer.text) : backend)(
      chat,
      stop.signal,
    )
    const answerAt = position + added.length - 1
    const live = new LiveAnswer(answerAt, answer, stop, (entry) => this.#archive.save(info.id, answerAt, entry))
    try {
      this.#archive.together(() => {
        if (known) this.#archive.update(info.id, info)
        else this.#archive.create(caller.user.id, info)
        this.#archive.replaceFrom(info.id, position, added, photos)
      })
    } catch (error) {
      // The request was admitted, and gives its place back only by being read.
      stop.abort()
      void new LiveAnswer(answerAt, answer, stop, () => {}).write(events)
      throw error
    }
    this.live.set(info.id, live)
    void live.write(events).then(() => this.live.delete(info.id))
    return { conversation: info, added }
  }
}

/** The entries that take the place of all from the move's position on. The last is the answer to be written. */
function additions({ action, position, model, text }: Move, stored: Entry[], newPhotos: string[]): Entry[] {
  const blank: Answer = { role: 'assistant', model, text: '', reasoning: '', steps: [] }
  const question = (photos: string[]): Question => ({ role: 'user', text, photos })
  const there = stored[position]
  if (position >= MAX_ENTRIES)
    throw new Fault('conflict', `This conversation has ${MAX_ENTRIES} messages. Start a new one.`)
  if (action === 'ask' && position === stored.length) return [question(newPhotos), blank]
  if (action === 'edit' && there?.role === 'user') return [question(there.photos), blank]
  if (action === 'retry' && there?.role === 'assistant') return [blank]
  if (action === 'continue' && there?.role === 'assistant' && position === stored.length - 1)
    return [{ ...there, end: undefined, error: undefined }]
  throw new Fault('conflict', 'This conversation has changed on another device. Look at it again first.')
}
