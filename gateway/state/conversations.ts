import { and, count, desc, eq, exists, gte, or, sql } from 'drizzle-orm'
import type { ConversationInfo, Entry } from '../../shared/api/conversations.ts'
import { newId } from '../../shared/chat.ts'
import { Fault } from '../../shared/faults.ts'
import type { Database } from './store/database.ts'
import { conversations, entries, photos } from './store/tables/conversations.ts'

const MAX_CONVERSATIONS = 5000
const LISTED = 100

const { id, title, model, homeOnly, updatedAt } = conversations
const INFO = { id, title, model, homeOnly, updatedAt }

const searchable = (text: string) => text.normalize('NFKC').toLowerCase()

/** Stored conversations. Each is found only through its person. */
export class Conversations {
  readonly #db: Database

  constructor(db: Database) {
    this.#db = db
  }

  /** Newest first. */
  list(userId: string, search = '', offset = 0): { data: ConversationInfo[]; more: boolean } {
    const sought = searchable(search)
    const holding = and(eq(entries.conversationId, id), sql`instr(${entries.searchText}, ${sought})`)
    const inText = exists(this.#db.select({ position: entries.position }).from(entries).where(holding))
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

  get(userId: string, conversationId = ''): ConversationInfo {
    const info = this.#db
      .select(INFO)
      .from(conversations)
      .where(and(eq(id, conversationId), eq(conversations.userId, userId)))
      .get()
    if (!info) throw new Fault('not_found', 'You have no such conversation.')
    return info
  }

  /** A conversation that has been deleted stays home too. */
  isHomeOnly(conversationId: string): boolean {
    return this.#db.select({ homeOnly }).from(conversations).where(eq(id, conversationId)).get()?.homeOnly ?? true
  }

  create(userId: string, info: ConversationInfo): void {
    const own = this.#db.select({ count: count() }).from(conversations).where(eq(conversations.userId, userId)).get()
    if ((own?.count ?? 0) >= MAX_CONVERSATIONS)
      throw new Fault('conflict', `You have ${MAX_CONVERSATIONS} conversations. Delete some first.`)
    this.#db
      .insert(conversations)
      .values({ ...info, userId })
      .run()
  }

  update(conversationId: string, fields: Partial<ConversationInfo>): void {
    if (Object.keys(fields).length) this.#db.update(conversations).set(fields).where(eq(id, conversationId)).run()
  }

  remove(conversationId: string): void {
    this.#db.delete(conversations).where(eq(id, conversationId)).run()
  }

  entries(conversationId: string): Entry[] {
    const own = this.#db
      .select({ entry: entries.entry })
      .from(entries)
      .where(eq(entries.conversationId, conversationId))
    return own
      .orderBy(entries.position)
      .all()
      .map(({ entry }) => entry)
  }

  /** Puts `added` in place of all from `position` on. Photos there that `added` still shows stay. */
  replaceFrom(conversationId: string, position: number, added: Entry[], newPhotos: Map<string, string>): void {
    const db = this.#db
    const shown = added.flatMap((entry) => (entry.role === 'user' ? entry.photos : []))
    db.delete(entries)
      .where(and(eq(entries.conversationId, conversationId), gte(entries.position, position)))
      .run()
    const later = and(eq(photos.conversationId, conversationId), gte(photos.position, position))
    for (const photo of db.select({ id: photos.id }).from(photos).where(later).all())
      if (!shown.includes(photo.id))
        db.delete(photos)
          .where(and(later, eq(photos.id, photo.id)))
          .run()
    for (const [id, dataUrl] of newPhotos) db.insert(photos).values({ conversationId, position, id, dataUrl }).run()
    for (const [index, entry] of added.entries())
      db.insert(entries)
        .values({ conversationId, position: position + index, entry, searchText: searchable(entry.text) })
        .run()
  }

  /** Does nothing if the conversation has gone. */
  save(conversationId: string, position: number, entry: Entry): void {
    const place = and(eq(entries.conversationId, conversationId), eq(entries.position, position))
    this.#db
      .update(entries)
      .set({ entry, searchText: searchable(entry.text) })
      .where(place)
      .run()
  }

  photo(conversationId: string, photoId = ''): string | undefined {
    return this.#db
      .select()
      .from(photos)
      .where(and(eq(photos.conversationId, conversationId), eq(photos.id, photoId)))
      .get()?.dataUrl
  }

  transaction(work: () => void): void {
    this.#db.transaction(work)
  }
}

export const newConversation = (fields: Omit<ConversationInfo, 'id' | 'updatedAt'>): ConversationInfo => ({
  ...fields,
  id: newId('c_'),
  updatedAt: Date.now(),
})
