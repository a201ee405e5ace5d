// The conversation that is open, as the gateway last told it.
import { batch, computed, effect, signal, untracked } from '@preact/signals'
import {
  applied,
  type ConversationInfo,
  type Entry,
  type LiveLine,
  type Update,
} from '../../../shared/api/conversations.ts'
import { Trouble } from '../../api.ts'
import { watch } from '../../live.ts'
import { go, path } from '../../router.tsx'
import { changeDraft, confirmSent, draftOf, moveDraft, NEW_CHAT } from './drafts.ts'
import { clearNotice, showNotice } from './notice.ts'

export const CONVERSATIONS = '/app/api/conversations'
/** Chats that were open in this page come up at once, with or without a line. */
const REMEMBERED = 10

interface Shown {
  conversation: ConversationInfo
  entries: Entry[]
}

const known = signal(new Map<string, Shown>())

/** The key of the open chat's draft. */
export const chatKey = computed(() => /^\/c\/(\w+)/.exec(path.value)?.[1] ?? NEW_CHAT)
export const draft = computed(() => draftOf(chatKey.value))
/** The id of the chat that this tab is starting. It watches for it, and so sees it appear even if the reply is lost. */
export const startedId = signal<string | undefined>(undefined)
effect(() => {
  startedId.value = chatKey.value === NEW_CHAT ? untracked(() => draft.value.sending?.conversationId) : undefined
})
const watchedId = computed(() => (chatKey.value === NEW_CHAT ? startedId.value : chatKey.value))

export const conversation = computed(() => known.value.get(chatKey.value)?.conversation)
export const entries = computed(() => known.value.get(chatKey.value)?.entries ?? [])
export const isWriting = computed(() => {
  const last = entries.value.at(-1)
  return last?.role === 'assistant' && !last.end
})

export const versionOf = (id: string) => known.peek().get(id)?.conversation.version

function remember(id: string, shown?: Shown): void {
  const others = [...known.peek()].filter(([key]) => key !== id).slice(1 - REMEMBERED)
  known.value = new Map(shown ? [...others, [id, shown]] : others)
}

export function takeUpdate({ conversation, from, entries }: Update): void {
  const { id } = conversation
  const before = known.peek().get(id)?.entries ?? []
  batch(() => {
    if (from <= before.length) remember(id, { conversation, entries: [...before.slice(0, from), ...entries] })
    if (draftOf(NEW_CHAT).sending?.conversationId === id) moveDraft(NEW_CHAT, id)
    if (startedId.value === id && path.value === '/') go(`/c/${id}`, 'replaceState')
    const { sending } = draftOf(id)
    if (sending && entries.some(({ change }) => change === sending.id)) {
      confirmSent(id, sending.id)
      clearNotice()
    }
  })
}

/** What was typed there is kept. Another device may have turned Home only on unseen, so it stays home. */
export function leaveDeleted(id: string): void {
  const { text, files, editing } = draftOf(id)
  const typed = [editing?.text, text].filter(Boolean).join('\n\n')
  changeDraft(id, { text: typed, homeOnly: typed !== '' || files.length > 0, editing: undefined, sending: undefined })
  moveDraft(id, NEW_CHAT)
  remember(id)
  if (chatKey.peek() === id) go('/', 'replaceState')
}

function take(id: string, { update, settings, events, problem }: LiveLine): void {
  const shown = known.peek().get(id)
  const last = shown?.entries.at(-1)
  if (update) takeUpdate(update)
  if (settings && shown) remember(id, { ...shown, conversation: settings })
  if (events && shown && last?.role === 'assistant')
    remember(id, { ...shown, entries: [...shown.entries.slice(0, -1), events.reduce(applied, last)] })
  if (problem) showNotice(id, new Trouble(problem))
  if (update === null && chatKey.peek() === id) {
    leaveDeleted(id)
    showNotice(NEW_CHAT, new Trouble({ code: 'chat_gone' }))
  }
}

function watcherOf(id: string) {
  let isAwaited = false
  return {
    query(): Record<string, string> {
      const version = versionOf(id)
      isAwaited = chatKey.peek() === NEW_CHAT
      return version === undefined ? { conversation: id } : { conversation: id, version }
    },
    take(line: LiveLine) {
      // The line may have been opened just before the chat was made, and say so only afterwards.
      if (!isAwaited || line.update !== null) take(id, line)
      isAwaited = false
    },
  }
}

effect(() => {
  const id = watchedId.value
  untracked(() => watch(id ? watcherOf(id) : undefined))
})
