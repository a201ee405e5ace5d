import type { Trouble } from '../api.ts'
import { problemText, t } from '../language.ts'

const SOON_MS = 2 * 60_000

/** In the person's own time zone, and rounded up, so that it is never too early. */
function whenToGoOn(at: number): string {
  const isSoon = at - Date.now() < SOON_MS
  const unit = isSoon ? 1000 : 60_000
  // Retry-After is in whole seconds, so a limit that ends on the minute is told up to two seconds late.
  const date = new Date(Math.ceil((isSoon ? at : at - 2000) / unit) * unit)
  const time = date.toLocaleTimeString(t.locale, { timeStyle: isSoon ? 'medium' : 'short' })
  return t(date.getDate() === new Date().getDate() ? 'limit.today' : 'limit.tomorrow', { time })
}

export const troubleText = ({ problem, retryAt }: Pick<Trouble, 'problem' | 'retryAt'>) =>
  retryAt ? `${problemText(problem)} ${whenToGoOn(retryAt)}` : problemText(problem)
