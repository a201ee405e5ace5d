import { useLayoutEffect, useRef } from 'preact/hooks'
import { lateLibrary } from './late.ts'
import type { MathToken } from './maths.ts'

const useTemml = lateLibrary(() => import('./temml.ts'))

/** As MathML, which browsers draw with no fonts of ours. What is not valid TeX is shown as it was written. */
export function Formula({ raw, text, isDisplay }: MathToken) {
  const ref = useRef<HTMLSpanElement>(null)
  const temml = useTemml()
  useLayoutEffect(() => {
    const holder = ref.current
    if (!holder) return
    holder.textContent = raw
    try {
      temml?.draw(text, holder, isDisplay)
    } catch {
      holder.textContent = raw
    }
  }, [raw, temml])
  return (
    <span ref={ref} class={isDisplay ? 'formula scrolls' : 'formula'} dir="ltr" tabIndex={isDisplay ? 0 : undefined} />
  )
}
