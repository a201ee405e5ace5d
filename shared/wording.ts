// How the web app, the terminal and an answer's closing line tell people what is going on.
import { type AidsView, namesOfAids } from './aids.ts'
import type { StorageUse, UnmatchedName } from './api/status.ts'
import { sizeLabel } from './bytes.ts'
import type { Status } from './events.ts'
import type { Say } from './language.ts'
import type { LibraryState } from './libraries.ts'
import type { Report } from './report.ts'

/** Undefined while nobody has answered and nothing has left. */
export function routeLabel(say: Say, { route, reason }: Partial<Report> = {}): string | undefined {
  const why = say(say.known(`why.${reason}`) ?? 'why.other')
  if (route === 'cloud') return say('route.cloud', { why })
  if (route === 'local') return say(reason ? 'route.both' : 'route.home')
  return reason ? say('route.sent', { why }) : undefined
}

/** For apps that show only an answer's text. Undefined if the prompt stayed home. */
export function cloudNotice(say: Say, report: Report): string | undefined {
  const { model, sentTo } = report
  if (!sentTo) return undefined
  const values = { label: routeLabel(say, report) ?? '', providers: sentTo.join(', ') }
  return model ? say('route.noticeWithModel', { ...values, model }) : say('route.notice', values)
}

export function unmatchedWarning(say: Say, { section, name, model }: UnmatchedName): string {
  const kind = section === 'models' && name !== model ? 'alias' : section
  return say(`unmatched.${kind}`, { name, model })
}

export function aidsLabel(say: Say, { aids, calibration, overridden }: AidsView): string {
  const { unaided = 0, aided = 0, questions = 0 } = calibration ?? {}
  const found = calibration ? say('aids.calibrated', { unaided, aided, questions }) : say('aids.uncalibrated')
  const names = namesOfAids(aids).map((name) => say(`aid.${name}`))
  return say(overridden ? 'aids.overridden' : 'aids.label', { names: names.join(', ') || say('aids.none'), found })
}

export function libraryLabel(say: Say, { files, pending, skipped, embedder, trouble }: LibraryState): string {
  const state = trouble ?? (embedder ? say('library.withEmbedder', { embedder }) : say('library.byWords'))
  return say('library.label', { indexed: files - pending, files, skipped, state })
}

export const storageLabel = (say: Say, { bytes, limit }: StorageUse) =>
  say('common.partOf', { part: sizeLabel(bytes), whole: sizeLabel(limit) })

/** Undefined while there is room. */
export function storageWarning(say: Say, use?: StorageUse): string | undefined {
  if (!use || use.bytes < 0.8 * use.limit) return undefined
  return say('storage.nearlyFull', { use: storageLabel(say, use) })
}

export function waitingLabel(say: Say, status?: Status): string {
  if (status?.state === 'queued') return say('waiting.queued', { place: status.place })
  if (status?.state === 'working' && status.readingMs)
    return say('waiting.reading', { seconds: Math.round(status.readingMs / 1000) })
  return say(status?.state === 'loading' ? 'waiting.loading' : 'waiting.working')
}
