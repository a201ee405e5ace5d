import { signal } from '@preact/signals'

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
      (error: Error) => {
        toast(error.message)
        return false
      },
    )

export const copy = reporting(async (text: string) => {
  if (!navigator.clipboard) throw new Error('Select the text to copy it. Browsers allow this button only over HTTPS.')
  await navigator.clipboard.writeText(text)
  toast('Copied.')
})

export const Toast = () => (
  <div class="toast" role="alert">
    {message.value}
  </div>
)
