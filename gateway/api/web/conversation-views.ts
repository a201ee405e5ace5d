import { type Entry, type LiveLine, passedOver, type Update } from '../../../shared/api/conversations.ts'
import type { Conversations } from '../../state/conversations.ts'
import type { Thread } from '../../state/thread.ts'
import { interrupted, type LiveAnswer } from './live-answer.ts'
import type { Windows } from './windows.ts'

/** Conversations as pages see them, with the answers that are being written. */
export class ConversationViews {
  /** By conversation. Such an answer is the last entry that is shown. */
  readonly live = new Map<string, LiveAnswer>()
  readonly #conversations: Conversations
  readonly #windows: Windows

  constructor(conversations: Conversations, windows: Windows) {
    this.#conversations = conversations
    this.#windows = windows
  }

  entries(id: string, thread: Thread = this.#conversations.thread(id)): Entry[] {
    return thread.shown.map((stored, position, { length }) => {
      const all = thread.versionsOf(stored)
      const versions = all.length > 1 ? { index: all.indexOf(stored), count: all.length } : undefined
      const { entry } = stored
      if (entry.role === 'user') return { ...entry, versions }
      if (position < length - 1) return { ...passedOver(interrupted(entry)), versions }
      return { ...(this.live.get(id)?.answer ?? interrupted(entry)), versions }
    })
  }

  /** A negative `from` counts from the end. */
  update(userId: string, id: string, from: number): Update {
    const conversation = this.#conversations.get(userId, id)
    const all = this.entries(id)
    const entries = all.slice(from)
    return { conversation, from: all.length - entries.length, entries }
  }

  /** Tells the person's pages that the entries have changed from `from` on. */
  changed(userId: string, id: string, from: number, more?: LiveLine): Update {
    const update = this.update(userId, id, from)
    this.#windows.tellChange(userId, id, { update, ...more })
    return update
  }

  /** Tells them of a new title, or of Home only. */
  settingsChanged(userId: string, id: string): void {
    const conversation = this.#conversations.get(userId, id)
    this.#windows.tellChange(userId, id, { settings: conversation })
  }

  removed(userId: string, id: string): void {
    this.#windows.tellChange(userId, id, { update: null })
  }

  tell(userId: string, id: string, line: LiveLine): void {
    this.#windows.tell(userId, id, line)
  }
}
