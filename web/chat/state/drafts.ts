// What a person has typed and not sent, for each chat. It stays in this browser.
import { effect } from '@preact/signals'
import { me } from '../../live.ts'
import { stored } from '../../stored.ts'

/** The key of the draft that starts a chat. Any other is its conversation's id. */
export const NEW_CHAT = 'new'

export interface DraftFile {
  id: string
  name: string
  isPhoto: boolean
}

/** A submission that the gateway has not confirmed. Sent again as it is, it keeps its id. */
export interface Sending {
  id: string
  conversationId: string
  action: 'ask' | 'edit' | 'retry' | 'continue'
  position: number
  text: string
  files: string[]
  /** No copy of it that may be on its way can leave the house. */
  homeOnly: boolean
  /** The box no longer begins with it. */
  isRetyped?: boolean
}

export interface Draft {
  text: string
  files: DraftFile[]
  /** If it is not the one that the chat would use anyway. */
  model?: string
  /** Home only was turned on, and the gateway has not stored that yet. It counts from the tap. */
  homeOnly?: boolean
  /** `original` is the question's text when the editing began. */
  editing?: { position: number; original: string; text: string }
  sending?: Sending
}

const EMPTY: Draft = { text: '', files: [] }

export const drafts = stored<{ person?: string; byChat: Record<string, Draft> }>('drafts', { byChat: {} })

export function forgetDrafts(person?: string): void {
  drafts.value = { person, byChat: {} }
}

effect(() => {
  const person = me.value?.id
  if (person && person !== drafts.peek().person) forgetDrafts(person)
})

export const draftOf = (key: string) => drafts.value.byChat[key] ?? EMPTY

export function changeDraft(key: string, fields: Partial<Draft>): void {
  const { [key]: before = EMPTY, ...others } = drafts.peek().byChat
  const draft = { ...before, ...fields }
  const { files, ...rest } = draft
  const isKept = files.length > 0 || Object.values(rest).some(Boolean)
  drafts.value = { ...drafts.peek(), byChat: isKept ? { ...others, [key]: draft } : others }
}

export function dropDraft(key: string): void {
  const { [key]: _, ...byChat } = drafts.peek().byChat
  drafts.value = { ...drafts.peek(), byChat }
}

/** Whatever the other draft has stays too. */
export function moveDraft(from: string, to: string): void {
  const [moved, there] = [draftOf(from), draftOf(to)]
  dropDraft(from)
  changeDraft(to, {
    ...moved,
    text: [there.text, moved.text].filter(Boolean).join('\n\n'),
    files: [...there.files, ...moved.files],
    homeOnly: there.homeOnly || moved.homeOnly,
  })
}

/** Takes out of a draft what the gateway now has. What was typed since stays. */
export function confirmSent(key: string, changeId: string): void {
  const { sending, text, files } = draftOf(key)
  if (sending?.id !== changeId) return
  changeDraft(key, {
    sending: undefined,
    model: undefined,
    files: files.filter(({ id }) => !sending.files.includes(id)),
    ...(sending.action === 'ask' && !sending.isRetyped && { text: text.slice(sending.text.length) }),
    ...(sending.action === 'edit' && { editing: undefined }),
  })
}
