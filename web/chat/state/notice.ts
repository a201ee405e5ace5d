import { type Trouble, toTrouble } from '../../api.ts'
import { me } from '../../live.ts'
import { stored } from '../../stored.ts'

/** Without `chat`, it is a limit, which holds in every chat. */
type Notice = Pick<Trouble, 'problem' | 'retryAt'> & { person?: string; chat?: string }

/** Why the last thing that the person asked for did not happen. It stays in view until that is past. */
export const notice = stored<Notice | null>('notice', null)
if (!notice.value?.retryAt) notice.value = null

export function showNotice(chat: string, error: unknown): void {
  const { problem, retryAt } = toTrouble(error)
  notice.value = { problem, retryAt, person: me.value?.id, chat: retryAt ? undefined : chat }
}

export function clearNotice(): void {
  notice.value = null
}
