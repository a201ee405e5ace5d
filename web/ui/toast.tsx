import { signal } from '@preact/signals'
import { Trouble, toTrouble } from '../api.ts'
import { t } from '../language.ts'
import { troubleText } from './trouble.ts'

const SHOWN_MS = 6000

const message = signal('')
let timer: ReturnType<typeof setTimeout>

export function toast(text: string): void {
  message.value = text
  clearTimeout(timer)
  timer = setTimeout(() => (message.value = ''), SHOWN_MS)
}

/** An action whose failure is shown to the person. It resolves to whether it worked. */
export const reporting =
  <Args extends unknown[]>(action: (...args: Args) => Promise<unknown>) =>
  (...args: Args) =>
    action(...args).then(
      () => true,
      (error) => {
        toast(troubleText(toTrouble(error)))
        return false
      },
    )

export const copy = reporting(async (text: string) => {
  if (!navigator.clipboard) throw new Trouble({ code: 'no_clipboard' })
  await navigator.clipboard.writeText(text)
  toast(t('common.copied'))
})

export const Toast = () => (
  <div class="toast" role="alert">
    {message.value}
  </div>
)
