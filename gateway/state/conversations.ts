import { and, type Column, count, desc, eq, exists, isNull, or, type SQL, sql } from 'drizzle-orm'
import type { ConversationInfo, Entry } from '../../shared/api/conversations.ts'
import { sizeLabel } from '../../shared/bytes.ts'
import type { DocumentText } from '../../shared/documents.ts'
import { Fault, type Problem } from '../../shared/faults.ts'
import type { Database } from './store/database.ts'
import type { StorageRoom } from './store/room.ts'
import { conversations, documents, entries, photos } from './store/tables/conversations.ts'
import { type StoredEntry, Thread } from './thread.ts'

const MAX_CONVERSATIONS = 5000
/** A conversation is read whole, so its text has to fit a Durable Object's memory many times over. */
const MAX_TEXT_BYTES = 8e6
/** A search reads all of a person's text at once, in about half a second. */
const MAX_SEARCHED_BYTES = 250e6
/** With their earlier versions. */
const MAX_ENTRIES = 2000
const LISTED = 100

const { id, title, model, homeOnly, updatedAt, version, settingsVersion, lastShown, needsTitle } = conversations
const INFO = { id, title, model, homeOnly, updatedAt, version, settingsVersion }

/** What comes with a question, by id. */
export interface Attached {
  photos: Map<string, string>
  documents: Map<string, DocumentText>
}

const noRoom = (problem: Problem['code'], message: string) => new Fault('conflict', message, { problem })

const searchable = (text: string) => text.normalize('NFKC').toLowerCase()

/** Stored conversations. Each is found only through its person. */
export class Conversations {
  readonly #db: Database
  readonly #room: StorageRoom
  readonly #bytesAPerson: () => number

  constructor(db: Database, room: StorageRoom, bytesAPerson: () => number) {
    this.#db = db
    this.#room = room
    this.#bytesAPerson = bytesAPerson
  }

  /** Newest first. */
  list(userId: string, search = '', offset = 0): { data: ConversationInfo[]; more: boolean } {
    const sought = searchable(search)
    const holding = and(eq(entries.conversationId, id), sql`instr(${entries.searchText}, ${sought})`)
    const inText = exists(this.#db.select({ serial: entries.serial }).from(entries).where(holding))
    const found = sought
      ? or(sql`instr(lower(${title}), ${sought})`, sql`instr(${title}, ${search})`, inText)
      : undefined
    const own = this.#db
      .select(INFO)
      .from(conversations)
      .where(and(eq(conversations.userId, userId), found))
    const rows = own
      .orderBy(desc(updatedAt))
      .limit(LISTED + 1)
      .offset(offset)
      .all()
    return { data: rows.slice(0, LISTED), more: rows.length > LISTED }
  }

  find(userId: string, conversationId = ''): ConversationInfo | undefined {
    const own = and(eq(id, conversationId), eq(conversations.userId, userId))
    return this.#db.select(INFO).from(conversations).where(own).get()
  }

  get(userId: string, conversationId?: string): ConversationInfo {
    const info = this.find(userId, conversationId)
    if (!info) throw new Fault('not_found', 'You have no such conversation.', { problem: 'chat_gone' })
    return info
  }

  /** Whoever's it is. */
  has(conversationId: string): boolean {
    return this.#stateOf(conversationId) !== undefined
  }

  needsTitle(conversationId: string): boolean {
    return this.#stateOf(conversationId)?.needsTitle ?? false
  }

  #stateOf(conversationId: string) {
    return this.#db.select({ homeOnly, lastShown, needsTitle }).from(conversations).where(eq(id, conversationId)).get()
  }

  /** A conversation that has been deleted stays home too. */
  isHomeOnly(conversationId: string): boolean {
    return this.#stateOf(conversationId)?.homeOnly ?? true
  }

  create(userId: string, info: Pick<ConversationInfo, 'id' | 'title' | 'model'>): void {
    const own = this.#db.select({ count: count() }).from(conversations).where(eq(conversations.userId, userId)).get()
    if ((own?.count ?? 0) >= MAX_CONVERSATIONS)
      throw noRoom('chats_full', `You have ${MAX_CONVERSATIONS} conversations. Delete some first.`)
    this.#db
      .insert(conversations)
      .values({ ...info, userId, homeOnly: false, needsTitle: true, updatedAt: Date.now() })
      .run()
  }

  update(conversationId: string, fields: Partial<typeof conversations.$inferInsert>): void {
    if (Object.keys(fields).length) this.#db.update(conversations).set(fields).where(eq(id, conversationId)).run()
  }

  remove(conversationId: string): void {
    this.#db.delete(conversations).where(eq(id, conversationId)).run()
  }

  thread(conversationId: string): Thread {
    const { serial, entry } = entries
    const parent = sql<number>`coalesce(${entries.parent}, ${serial} - 1)`
    const own = this.#db
      .select({ serial, parent, entry })
      .from(entries)
      .where(eq(entries.conversationId, conversationId))
    return new Thread(own.orderBy(serial).all(), this.#stateOf(conversationId)?.lastShown)
  }

  add(conversationId: string, added: StoredEntry[], attached: Attached): void {
    const db = this.#db
    const serial = added[0]?.serial ?? 0
    if (serial >= MAX_ENTRIES)
      throw noRoom('chat_full', `This conversation has ${MAX_ENTRIES} messages. Start a new one.`)
    for (const [id, dataUrl] of attached.photos) db.insert(photos).values({ conversationId, serial, id, dataUrl }).run()
    for (const [id, content] of attached.documents)
      db.insert(documents).values({ conversationId, serial, id, content }).run()
    for (const each of added)
      db.insert(entries)
        .values({ conversationId, ...each, searchText: searchable(each.entry.text) })
        .run()
  }

  /** Does nothing if the conversation has gone. */
  save(conversationId: string, serial: number, entry: Entry): void {
    const place = and(eq(entries.conversationId, conversationId), eq(entries.serial, serial))
    this.#db
      .update(entries)
      .set({ entry, searchText: searchable(entry.text) })
      .where(place)
      .run()
    if (entry.role === 'assistant' && entry.end) this.#measure(eq(id, conversationId))
  }

  /** What reading its entries takes in memory. */
  textBytes(conversationId: string): number {
    return this.#bytesIn(entries, entries.entry, conversationId)
  }

  /** What a question in it takes, since the model is also given its documents. */
  promptBytes(conversationId: string): number {
    return this.textBytes(conversationId) + this.#bytesIn(documents, documents.content, conversationId)
  }

  #bytesIn(table: typeof entries | typeof documents, column: Column, conversationId: string): number {
    const bytes = sql<number>`total(octet_length(${column}))`
    return this.#db.select({ bytes }).from(table).where(eq(table.conversationId, conversationId)).get()?.bytes ?? 0
  }

  /** What a search of a person's conversations reads. */
  searchedBytes(userId: string): number {
    const bytes = sql<number>`total(octet_length(${entries.searchText}))`
    const all = this.#db.select({ bytes }).from(entries).innerJoin(conversations, eq(entries.conversationId, id))
    return all.where(eq(conversations.userId, userId)).get()?.bytes ?? 0
  }

  /** What all of a person's conversations take. */
  storedBytes(userId: string): number {
    const own = eq(conversations.userId, userId)
    this.#measure(and(own, isNull(conversations.bytes)))
    return (
      this.#db
        .select({ bytes: sql<number>`total(${conversations.bytes})` })
        .from(conversations)
        .where(own)
        .get()?.bytes ?? 0
    )
  }

  /** Measures a conversation that has grown, and throws if it, its person's or the whole store is now past a bound. */
  checkRoom(userId: string, conversationId: string): void {
    if (this.promptBytes(conversationId) > MAX_TEXT_BYTES)
      throw noRoom('chat_full', `This conversation has ${sizeLabel(MAX_TEXT_BYTES)} of text. Start a new one.`)
    this.#measure(eq(id, conversationId))
    const stored = this.storedBytes(userId)
    if (stored > MAX_SEARCHED_BYTES && this.searchedBytes(userId) > MAX_SEARCHED_BYTES)
      throw noRoom('chats_full', `Your conversations have ${sizeLabel(MAX_SEARCHED_BYTES)} of text. Delete some first.`)
    if (stored > this.#bytesAPerson())
      throw noRoom('chats_full', `Your conversations take your ${sizeLabel(this.#bytesAPerson())}. Delete some first.`)
    this.#room.check()
  }

  #measure(which?: SQL): void {
    const bytes = sql`(SELECT total(octet_length(entry) + octet_length(searchText)) FROM entries WHERE conversationId = conversations.id)
      + (SELECT total(octet_length(dataUrl)) FROM photos WHERE conversationId = conversations.id)
      + (SELECT total(octet_length(content)) FROM documents WHERE conversationId = conversations.id)`
    this.#db.update(conversations).set({ bytes }).where(which).run()
  }

  photo(conversationId: string, photoId = ''): string | undefined {
    return this.#db
      .select()
      .from(photos)
      .where(and(eq(photos.conversationId, conversationId), eq(photos.id, photoId)))
      .get()?.dataUrl
  }

  document(conversationId: string, documentId: string): DocumentText | undefined {
    const place = and(eq(documents.conversationId, conversationId), eq(documents.id, documentId))
    return this.#db.select().from(documents).where(place).get()?.content
  }

  transaction(work: () => void): void {
    this.#db.transaction(work)
  }
}
