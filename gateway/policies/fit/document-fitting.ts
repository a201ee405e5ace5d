import { type Chat, filesOf, isFromPerson, type Message } from '../../../shared/chat.ts'
import type { Sources } from '../../../shared/sources.ts'
import { estimatePrompt, PASSAGE_TOKENS } from '../../../shared/tokens.ts'
import { type DocumentRoom, type WithDocuments, withDocuments } from './documents.ts'

/** Where the context is not known. A refusal then makes the room smaller. */
const ASSUMED_CONTEXT = 32_768
/** The rest is for the answer, and for estimates that are too low. */
const PROMPT_SHARE = 0.7
const PASSAGE_SHARE = 0.35
const FEWEST_TOKENS = 400

/** Decides how much of its attachments one model gets. */
export class DocumentFitting {
  readonly #messages: Message[]
  readonly #unread: string[]
  #room: DocumentRoom
  #written?: WithDocuments

  /** `messages` are the chat's, with notes in place of the files that could not be read. */
  constructor(chat: Chat, messages: Message[], context = ASSUMED_CONTEXT) {
    const withoutFiles = ({ content, ...rest }: Message) => ({
      ...rest,
      content: Array.isArray(content) ? content.filter(({ type }) => type !== 'file') : content,
    })
    const others = estimatePrompt({ ...chat, messages: messages.map(withoutFiles) })
    this.#messages = messages
    this.#unread = chat.messages
      .filter(isFromPerson)
      .flatMap(filesOf)
      .flatMap(({ filename, document }) => (document ? [] : filename))
    this.#room = { whole: PROMPT_SHARE * context - others, passages: Math.min(PASSAGE_TOKENS, PASSAGE_SHARE * context) }
  }

  get messages(): Message[] {
    this.#written ??= withDocuments(this.#messages, this.#room)
    return this.#written.messages
  }

  get sources(): Sources {
    const { sources, partlySeen = [] } = this.#written ?? {}
    return { sources, partlySeen: [...partlySeen, ...this.#unread] }
  }

  /** After the engine refused the prompt as too long. Returns whether less of them will be sent. */
  squeeze(): boolean {
    const tokens = (this.#written?.tokens ?? 0) / 2
    const passages = Math.max(FEWEST_TOKENS, Math.min(this.#room.passages, tokens))
    const whole = tokens > PASSAGE_TOKENS ? tokens : 0
    // Once they are small and go with the question, it is the history that has to give way.
    if (passages === this.#room.passages && whole >= this.#room.whole) return false
    this.#room = { whole, passages }
    this.#written = undefined
    return true
  }
}
