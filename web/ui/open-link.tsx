import { api } from '../api.ts'
import { moment, t } from '../language.ts'
import { reporting } from './toast.tsx'

/** A sign-in link that has not been used yet. `path` is where it is cancelled. */
export const OpenLink = ({ until, path, onChange }: { until: number | null; path: string; onChange?(): void }) =>
  until !== null && (
    <p class="row">
      <small>{t('link.open', { until: moment(until) })}</small>
      <button type="button" onClick={reporting(() => api('DELETE', path).then(onChange))}>
        {t('link.cancel')}
      </button>
    </p>
  )
