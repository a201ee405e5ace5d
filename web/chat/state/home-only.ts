// Turning Home only on counts from the tap, and is sent until the gateway has it. Off counts once the gateway has stored it.
import { computed, effect, untracked } from '@preact/signals'
import { api, randomId, toTrouble } from '../../api.ts'
import { me } from '../../live.ts'
import { CONVERSATIONS, chatKey, conversation, draft } from './conversation.ts'
import { changeDraft, draftOf, drafts, NEW_CHAT } from './drafts.ts'
import { model } from './model.ts'

const RESEND_MS = 500

export const homeOnly = computed(() => draft.value.homeOnly === true || conversation.value?.homeOnly === true)

/** Something of this chat is at the gateway, which has not confirmed the switch yet. */
export const isSavingHomeOnly = computed(() => {
  const { homeOnly: wanted, sending } = draft.value
  return wanted === true && (chatKey.value === NEW_CHAT ? sending?.homeOnly === false : !conversation.value?.homeOnly)
})

/** The providers that the page says may answer. A message is sent with leave to go there, and nowhere else. */
export const providers = computed(() => {
  if (!model.value?.cloud || homeOnly.value) return []
  return model.value.provider ? [model.value.provider] : (me.value?.mayGoTo ?? [])
})

export async function setHomeOnly(on: boolean): Promise<void> {
  const shown = conversation.value
  changeDraft(chatKey.value, { homeOnly: on })
  if (!on && shown?.homeOnly)
    await api('PATCH', `${CONVERSATIONS}/${shown.id}`, { id: randomId(), base: shown.settingsVersion, homeOnly: false })
}

/** Chats whose switch is being sent, or has been and is not yet shown as stored. */
let sent: string[] = []

async function storeHomeOnly(id: string): Promise<void> {
  const change = { id: randomId(), homeOnly: true }
  while (draftOf(id).homeOnly)
    try {
      return void (await api('PATCH', `${CONVERSATIONS}/${id}`, change))
    } catch (error) {
      if (!toTrouble(error).isPassing) return
      await new Promise((again) => setTimeout(again, RESEND_MS))
    }
}

effect(() => {
  const shown = conversation.value
  if (shown?.homeOnly && draft.value.homeOnly) changeDraft(shown.id, { homeOnly: false })
})

effect(() => {
  const wanted = Object.keys(drafts.value.byChat).filter((key) => key !== NEW_CHAT && draftOf(key).homeOnly)
  const fresh = me.value ? wanted.filter((id) => !sent.includes(id)) : []
  sent = [...sent.filter((id) => wanted.includes(id)), ...fresh]
  for (const id of fresh)
    void untracked(() => storeHomeOnly(id)).then(() => id === chatKey.peek() || changeDraft(id, { homeOnly: false }))
})
