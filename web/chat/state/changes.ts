// What a person does to the open conversation. Each change names the version that the page showed.
import { computed, signal } from '@preact/signals'
import { MAX_MESSAGE_CHARACTERS, type Submission, type Update } from '../../../shared/api/conversations.ts'
import { api, randomId, Trouble, toTrouble } from '../../api.ts'
import { language } from '../../language.ts'
import {
  CONVERSATIONS,
  chatKey,
  conversation,
  draft,
  isWriting,
  leaveDeleted,
  startedId,
  takeUpdate,
  versionOf,
} from './conversation.ts'
import { changeDraft, confirmSent, draftOf, dropDraft, NEW_CHAT, type Sending } from './drafts.ts'
import { contents } from './files.ts'
import { homeOnly, providers } from './home-only.ts'
import { model } from './model.ts'
import { clearNotice, showNotice } from './notice.ts'

/** For each chat that has a change under way, the version that it is based on. */
const underWay = signal<Record<string, string | undefined>>({})

/** A change is over as soon as the page has a newer version, whether or not its own reply ever comes. */
export const isChanging = computed(() => underWay.value[chatKey.value] === (conversation.value?.version ?? ''))

export const mayChange = computed(
  () => (chatKey.value === NEW_CHAT || !!conversation.value) && !isChanging.value && !isWriting.value,
)

async function changing(send: (base: string) => Promise<Update>): Promise<Update> {
  const key = chatKey.value
  const base = conversation.value?.version ?? ''
  underWay.value = { ...underWay.value, [key]: base }
  try {
    const update = await send(base)
    // The live line may have been quicker, and have told more since.
    if ((versionOf(update.conversation.id) ?? '') === base) takeUpdate(update)
    return update
  } finally {
    if (underWay.value[key] === base) underWay.value = { ...underWay.value, [key]: undefined }
  }
}

/** Throws if the gateway may not have it. What was typed then stays in the draft. */
export async function submit(asked: Pick<Sending, 'action' | 'position'> & { text?: string }): Promise<void> {
  const { action, position, text = '' } = asked
  if (!mayChange.value) throw new Trouble({ code: 'still_writing' })
  if (!model.value) throw new Trouble({ code: 'model_not_found' })
  if (text.length > MAX_MESSAGE_CHARACTERS)
    throw new Trouble({ code: 'message_too_long', values: { count: MAX_MESSAGE_CHARACTERS } })
  const key = chatKey.value
  const { sending: earlier, files: attached, homeOnly: turnedOn = false } = draft.value
  const files = action === 'ask' ? attached.map(({ id }) => id) : []
  const conversationId = conversation.value?.id ?? earlier?.conversationId ?? `c_${randomId()}`
  const content = { conversationId, action, position, text, files }
  const isAgain = earlier && JSON.stringify({ ...earlier, ...content }) === JSON.stringify(earlier)
  const id = isAgain ? earlier.id : randomId()
  const sending: Sending = { id, ...content, homeOnly: homeOnly.value && (earlier?.homeOnly ?? true) }
  const body: Submission = {
    ...{ id, conversationId, action, position },
    text: text.trim(),
    photos: files.flatMap((file) => contents.value[file]?.photo ?? []),
    documents: files.flatMap((file) => contents.value[file]?.document ?? []),
    model: model.value.name,
    language: language.value,
    homeOnly: turnedOn,
    mayGoTo: providers.value,
  }
  clearNotice()
  changeDraft(key, { sending })
  if (key === NEW_CHAT) startedId.value = conversationId
  try {
    await changing((base) =>
      api('POST', key === NEW_CHAT ? CONVERSATIONS : `${CONVERSATIONS}/${key}`, { ...body, base }),
    )
    confirmSent(conversationId, id)
  } catch (error) {
    const holder = [key, conversationId].find((each) => draftOf(each).sending?.id === id)
    // Otherwise the live line has shown that it arrived.
    if (!holder) return
    if (!earlier && !toTrouble(error).isPassing) changeDraft(holder, { sending: undefined })
    throw error
  }
}

export const showVersion = (position: number, index: number) =>
  changing((base) =>
    api('POST', `${CONVERSATIONS}/${chatKey.value}/version`, { id: randomId(), base, position, index }),
  )

const shownVersion = () => new URLSearchParams({ base: conversation.value?.version ?? '' })

export const stop = () => api('POST', `${CONVERSATIONS}/${chatKey.value}/stop?${shownVersion()}`)

export const rename = (title: string) =>
  api('PATCH', `${CONVERSATIONS}/${chatKey.value}`, {
    id: randomId(),
    base: conversation.value?.settingsVersion,
    title,
  })

export async function remove(): Promise<void> {
  const id = chatKey.value
  const path = `${CONVERSATIONS}/${id}?${shownVersion()}`
  const typed = draftOf(id)
  dropDraft(id)
  await api('DELETE', path).catch((error) => {
    changeDraft(id, typed)
    throw error
  })
  leaveDeleted(id)
  clearNotice()
}

/** An action whose failure stays in view in the chat where it was asked for. */
export function noticing(action: () => Promise<unknown>): void {
  const key = chatKey.value
  action().catch((error) => showNotice(key, error))
}
