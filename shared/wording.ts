// How the web app and the terminal tell people what is going on.
import { type AidsView, namesOfAids } from './aids.ts'
import type { StorageUse, UnmatchedName } from './api/status.ts'
import type { DocumentText } from './documents.ts'
import type { Status } from './events.ts'
import type { LibraryState } from './libraries.ts'
import type { Report } from './report.ts'

const REASONS: Record<string, string> = {
  pinned: 'you asked for it',
  raced_cloud: 'home was slow or failing',
  first_token: 'home was slow to start',
  turn: 'home was taking too long',
  // Answers that version 0.1.0 stored may have this one.
  queue: 'the line at home was too long',
  queue_full: 'the line at home was full',
  prefill: 'home would be slow to read this much',
  failing: 'home has been failing',
  host_offline: 'the home computer is offline',
  engine_unavailable: 'the model at home is not running',
  stalled: 'home stopped midway',
  incomplete: 'home stopped midway',
  context_length_exceeded: 'this is too long for the model at home',
  invalid_tool_call: "the model at home couldn't use its tools",
}

/** Undefined while nobody has answered and nothing has left. */
export function routeLabel({ route, reason }: Partial<Report> = {}): string | undefined {
  const why = REASONS[reason ?? ''] ?? 'the model at home failed'
  if (route === 'cloud') return `Cloud: ${why}`
  if (route === 'local') return reason ? 'Home, but the cloud was asked too' : 'Home'
  return reason ? `Sent to the cloud: ${why}` : undefined
}

/** For apps that show only an answer's text. Undefined if the prompt stayed home. */
export function cloudNotice(report: Report): string | undefined {
  const { model, sentTo } = report
  if (!sentTo) return undefined
  return `${routeLabel(report)} (${model ? `${model} at ` : ''}${sentTo.join(', ')}).`
}

export function unmatchedWarning({ section, name, model }: UnmatchedName): string {
  if (section === 'assistants') return `${name} needs the model ${model}, which no host has`
  if (name !== model) return `models.${name} stands for ${model}, which no host has`
  return `models.${name} matches no model of any host, so its settings apply to nothing`
}

export function aidsLabel({ aids, calibration, overridden }: AidsView): string {
  const found = calibration
    ? `calibrated: ${calibration.unaided} of ${calibration.questions} right without aids, ${calibration.aided} with those chosen`
    : 'not calibrated'
  return `${namesOfAids(aids).join(', ').replace('_', ' ') || 'none'} (${overridden ? 'set in the config; ' : ''}${found})`
}

export function libraryLabel({ files, pending, skipped, embedder, trouble }: LibraryState): string {
  const counts = `${files - pending} of ${files} files indexed${skipped ? `, ${skipped} skipped` : ''}`
  return `${counts}; ${trouble ?? (embedder ? `searched by words and with ${embedder}` : 'searched by words')}`
}

export function unreadPagesNote({ unreadPages: pages = [] }: Pick<DocumentText, 'unreadPages'>): string | undefined {
  const listed = pages.slice(0, 20).join(', ') + (pages.length > 20 ? ' and more' : '')
  return pages.length ? `These pages have no text that can be read: ${listed}.` : undefined
}

export const sizeLabel = (bytes: number) =>
  bytes < 1e9 ? `${Math.ceil(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`

export const storageLabel = ({ bytes, limit }: StorageUse) => `${sizeLabel(bytes)} of ${sizeLabel(limit)}`

/** Undefined while there is room. */
export function storageWarning(use?: StorageUse): string | undefined {
  if (!use || use.bytes < 0.8 * use.limit) return undefined
  return `storage is nearly full (${storageLabel(use)}), and at 95% the web app can save no more chats`
}

export function waitingLabel(status?: Status): string {
  if (status?.state === 'queued') return status.place === 1 ? 'Next in line…' : `Number ${status.place} in line…`
  if (status?.state === 'working' && status.readingMs)
    return `Reading the conversation, about ${Math.round(status.readingMs / 1000)} s…`
  return status?.state === 'loading' ? 'Loading the model…' : 'Working…'
}
