import type { Answer } from '../../shared/api/conversations.ts'
import { unfinishedNotice } from '../../shared/receipt.ts'
import { problemText, t } from '../language.ts'

/** What went wrong with an answer, if anything did. */
export function failureOf({ problem, error, report }: Answer): string | undefined {
  if (problem) return problemText(problem)
  return report?.unfinished ? unfinishedNotice(t, report.unfinished) : error
}

/** For an answer that ended early, and not by a fault. */
export const earlyEndOf = ({ end }: Answer) =>
  end === 'stopped' || end === 'length' || end === 'content_filter' ? t(`ended.${end}`) : undefined
