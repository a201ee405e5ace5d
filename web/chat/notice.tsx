import { useEffect } from 'preact/hooks'
import { t } from '../language.ts'
import { me } from '../live.ts'
import { IconButton } from '../ui/icon.tsx'
import { troubleText } from '../ui/trouble.ts'
import { chatKey } from './state/conversation.ts'
import { model, modelName } from './state/model.ts'
import { clearNotice, notice } from './state/notice.ts'

/** What stands in the person's way, just above where they type. */
export function Notices() {
  const { retryAt, person, chat = chatKey.value } = notice.value ?? {}
  useEffect(() => {
    if (!retryAt) return
    const timer = setTimeout(clearNotice, retryAt - Date.now())
    return () => clearTimeout(timer)
  }, [retryAt])
  return (
    <div class="notices" role="alert">
      {modelName.value && !model.value && <p>{t('chat.modelGone', { model: modelName.value })}</p>}
      {notice.value && person === me.value?.id && chat === chatKey.value && (
        <p>
          <span>{troubleText(notice.value)}</span>
          <IconButton icon="close" label={t('common.dismiss')} onClick={clearNotice} />
        </p>
      )}
    </div>
  )
}
