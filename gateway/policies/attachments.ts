// Has the files in a request read at home, so that all that follows sees only text.
import { decodeBase64 } from 'hono/utils/encode'
import { LRUCache } from 'lru-cache'
import { MAX_ATTACHED_BYTES, MAX_ATTACHED_TEXT_BYTES } from '../../shared/attachments.ts'
import { type Chat, filesOf, hasFile, latestQuestionOf, type Message, type Part } from '../../shared/chat.ts'
import type { DocumentText } from '../../shared/documents.ts'
import type { Backend } from '../../shared/events.ts'
import { Fault, toFault } from '../../shared/faults.ts'
import { hashSecret } from '../../shared/secrets.ts'
import { sizeLabel } from '../../shared/wording.ts'
import type { Hosts } from '../upstreams/home/hosts.ts'
import { readOn } from '../upstreams/home/operations.ts'

/** Of one request. Older ones get a note in their place. */
const MOST_FILES = 16
const MOST_TEXT_BYTES = 8e6
const MOST_WAITING = 32
/** An app sends the file again with each question, so its text is kept for a while. */
const KEPT = { maxSize: 8e6, ttl: 10 * 60_000, updateAgeOnGet: true }

type File = Extract<Part, { type: 'file' }>['file']
type Read = { document: DocumentText; bytes: number }

function bytesOf(data: string): Uint8Array {
  try {
    return decodeBase64(data)
  } catch {
    throw new Fault('bad_request', 'Its data is not base64.')
  }
}

export class Attachments {
  readonly #hosts: Pick<Hosts, 'all'>
  readonly #kept = new LRUCache<string, Read>({ ...KEPT, sizeCalculation: ({ bytes }) => bytes })
  /** A daemon reads one file at a time. With one of each person's in its line, people take turns. */
  readonly #lines = new Map<string, { last: Promise<unknown>; length: number }>()

  constructor(hosts: Pick<Hosts, 'all'>) {
    this.#hosts = hosts
  }

  /** A fault's message begins with the file's name. */
  read(person: string, name: string, bytesOf: () => Uint8Array, signal: AbortSignal): Promise<Read> {
    const line = this.#lines.get(person) ?? { last: Promise.resolve(), length: 0 }
    if (line.length >= MOST_WAITING)
      throw new Fault('rate_limited', `${MOST_WAITING} of your documents are waiting to be read.`, { retryAfter: 5 })
    const read = line.last.then(() => this.#readAtHome(name, bytesOf(), signal))
    line.length++
    line.last = read.catch(() => {}).then(() => --line.length || this.#lines.delete(person))
    this.#lines.set(person, line)
    return read.catch((error) => {
      const { code, message, details } = toFault(error)
      throw new Fault(code, `${name}: ${message}`, details)
    })
  }

  around(person: string, backend: Backend): Backend {
    return (chat, signal) =>
      chat.messages.some(hasFile) ? this.#answer(person, backend, chat, signal) : backend(chat, signal)
  }

  /** A file in the latest question must be read. An older one that can't be must not end the conversation for good. */
  async withText(person: string, chat: Chat, signal: AbortSignal): Promise<Chat> {
    const asked = filesOf(latestQuestionOf(chat.messages))
    const files = chat.messages.flatMap(filesOf).filter(({ data }) => data !== undefined)
    if (!files.length) return chat
    const documents = new Map<File, DocumentText>()
    let textBytes = 0
    for (const file of files.reverse())
      try {
        if (documents.size >= MOST_FILES || textBytes > MOST_TEXT_BYTES)
          throw new Fault('too_large', `Send at most ${MOST_FILES} files, with ${sizeLabel(MOST_TEXT_BYTES)} of text.`)
        const { document, bytes } = await this.#readSent(person, file, signal)
        documents.set(file, document)
        textBytes += bytes
      } catch (error) {
        if (asked.includes(file) || signal.aborted) throw error
      }
    const withText = (part: Part): Part =>
      part.type === 'file' && part.file.data !== undefined
        ? { type: 'file', file: { filename: part.file.filename, document: documents.get(part.file) } }
        : part
    const read = (message: Message) =>
      Array.isArray(message.content) ? { ...message, content: message.content.map(withText) } : message
    return { ...chat, messages: chat.messages.map(read) }
  }

  async *#answer(person: string, backend: Backend, asked: Chat, signal: AbortSignal) {
    yield* backend(await this.withText(person, asked, signal), signal)
  }

  async #readSent(person: string, { filename, data = '' }: File, signal: AbortSignal): Promise<Read> {
    const key = [person, filename, await hashSecret(data)].join('\n')
    const read = this.#kept.get(key) ?? (await this.read(person, filename, () => bytesOf(data), signal))
    this.#kept.set(key, read)
    return read
  }

  async #readAtHome(name: string, bytes: Uint8Array, signal: AbortSignal): Promise<Read> {
    if (!bytes.length) throw new Fault('unreadable_document', 'It is empty.')
    if (bytes.length > MAX_ATTACHED_BYTES)
      throw new Fault('too_large', `It is larger than ${sizeLabel(MAX_ATTACHED_BYTES)}.`)
    const online = this.#hosts.all.filter((host) => host.online && !host.link.asleep)
    const host = online.find(({ inventory }) => inventory.readsDocuments)
    if (!host && online.length)
      throw new Fault('unsupported', 'The daemon at home has to be updated to read documents.')
    if (!host) throw new Fault('host_offline', 'Documents are read at home, and the home computer is offline.')
    return readOn(host.link, name, bytes, MAX_ATTACHED_TEXT_BYTES, signal)
  }
}
