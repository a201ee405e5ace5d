import { computed } from '@preact/signals'
import { me } from '../../live.ts'
import { stored } from '../../stored.ts'
import { chatKey, conversation, draft } from './conversation.ts'
import { changeDraft, NEW_CHAT } from './drafts.ts'

const lastChosen = stored<string | null>('lastModel', null)

export const chatModels = computed(() => me.value?.offered.filter(({ chat }) => chat) ?? [])

const named = (wanted?: string | null) => chatModels.value.find(({ name }) => name === wanted)

function forNewChat() {
  // An assistant without its tools is nobody's first choice.
  const all = chatModels.value
    .filter(({ provider }) => !provider)
    .sort((a, b) => Number(a.assistant && !a.runsTools) - Number(b.assistant && !b.runsTools))
  return (
    named(me.value?.defaultModel) ??
    named(lastChosen.value) ??
    all.find(({ online, loaded }) => online && loaded) ??
    all.find(({ online }) => online) ??
    all[0]
  )
}

/** A chat keeps its model until the person picks another, even if that model has gone. */
export const modelName = computed(
  () => draft.value.model ?? (chatKey.value === NEW_CHAT ? forNewChat()?.name : conversation.value?.model),
)

export const model = computed(() => named(modelName.value))

export function choose(name: string): void {
  // A provider's model is picked anew for each chat.
  if (!named(name)?.provider) lastChosen.value = name
  changeDraft(chatKey.value, { model: name })
}

/** From its first letter on, a new chat's model stays the one that the person saw. */
export function typeText(text: string): void {
  const isNew = chatKey.value === NEW_CHAT
  const { sending } = draft.value
  const isRetyped = sending?.action === 'ask' && !text.startsWith(sending.text)
  changeDraft(chatKey.value, {
    text,
    ...(isRetyped && { sending: { ...sending, isRetyped } }),
    ...(isNew && text && { model: modelName.value }),
  })
}
