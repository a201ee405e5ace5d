import { StorageRoom } from '../../gateway/state/store/room.ts'

export const ENDLESS_ROOM = new StorageRoom({ size: () => ({ bytes: 0, limit: Infinity }) }, () => undefined)

export const newConversation = (title = 'Title') => ({ id: crypto.randomUUID(), title, model: 'm' })

/** Stores these as questions at a conversation's end. */
export function addQuestions(conversations, id, texts) {
  const thread = conversations.thread(id)
  const entries = texts.map((text) => ({ role: 'user', text, photos: [] }))
  conversations.add(id, thread.placed(thread.shown.length, entries), { photos: [], documents: [] })
}
