import { useEffect, useRef } from 'preact/hooks'
import type { Draft } from '../../shared/api/conversations.ts'
import type { Attachment } from '../../shared/attachments.ts'
import { api } from '../api.ts'
import { mayChange } from './state/changes.ts'
import { CONVERSATIONS, conversation, isWriting } from './state/conversation.ts'
import { model } from './state/model.ts'

/** Less than this is read in a moment when it is sent. */
const LONG_TEXT = 400
/** By then somebody else may have used the model. */
const STALE_MS = 60_000
/** Somebody who clicks through their chats prepares only the one that they stay in. */
const SETTLE_MS = 250

/** Has the model read the conversation when it is opened, when typing starts, and when a long text or a file is added. */
export function usePreparing(text: string, documents: Attachment[]): void {
  const last = useRef({ what: '', text: '', at: 0 })
  const id = conversation.value?.id
  const name = model.value?.online && !model.value.provider ? model.value.name : undefined
  const what = [id, conversation.value?.version, name, ...documents.map((each) => each.name)].join()
  const isWanted = mayChange.value && (id !== undefined || text !== '' || documents.length > 0)

  useEffect(() => {
    const before = last.current
    const isFresh = before.what === what && Date.now() - before.at < STALE_MS
    // An answer that has just been written is in the cache already.
    if (isWriting.value) last.current = { what, text: '', at: Date.now() }
    if (!name || !isWanted || (isFresh && before.text.startsWith(text.slice(0, -LONG_TEXT)))) return
    const send = () => {
      last.current = { what, text, at: Date.now() }
      const draft: Draft = { model: name, text, documents }
      // If it fails, the answer is only slower.
      api('POST', `${CONVERSATIONS}${id ? `/${id}` : ''}/prepare`, draft).catch(() => {})
    }
    if (text) return send()
    const timer = setTimeout(send, SETTLE_MS)
    return () => clearTimeout(timer)
  }, [what, text, isWanted])
}
