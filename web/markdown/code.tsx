import { t } from '../language.ts'
import { copy } from '../ui/toast.tsx'
import { lateLibrary } from './late.ts'

const useHighlighter = lateLibrary(() => import('./highlight.ts'))

/** The button has a line of its own, and stays the same element while the code grows. */
export function CodeBlock({ text, language = '' }: { text: string; language?: string }) {
  const html = useHighlighter(language !== '')?.highlighted(text, language.split(/\s/)[0] ?? '')
  return (
    <div class="code" dir="ltr">
      <div>
        <span>{language}</span>
        <button type="button" onClick={() => copy(text)}>
          {t('common.copy')}
        </button>
      </div>
      <pre tabIndex={0}>
        {html ? <code key="coloured" dangerouslySetInnerHTML={{ __html: html }} /> : <code>{text}</code>}
      </pre>
    </div>
  )
}
