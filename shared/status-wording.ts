// How the dashboard, `status` and `doctor` tell an owner what state things are in.
import { type AidsView, namesOfAids } from './aids.ts'
import type { Alert, GatewayStatus, StorageUse, UnmatchedName } from './api/status.ts'
import { sizeLabel } from './bytes.ts'
import type { Say } from './language.ts'
import type { LibraryState } from './libraries.ts'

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

/** Small sums keep their digits, since one answer may cost a hundredth of a cent. */
export const money = (say: Say, amount: number, currency = 'USD') =>
  amount.toLocaleString(say.locale, {
    style: 'currency',
    currency,
    ...(amount > 0 && amount < 0.1 && { maximumSignificantDigits: 2 }),
  })

export function alertText(say: Say, alert: Alert): string {
  if (alert.kind === 'webhook') return say('alert.webhook')
  if (alert.kind === 'tokens') return say('alert.tokens', alert)
  if (alert.kind === 'offline') {
    const minutes = Math.floor((Date.now() - alert.since) / 60_000)
    const [amount, unit] = minutes < 120 ? [minutes, 'minute'] : [Math.floor(minutes / 60), 'hour']
    return say('alert.offline', {
      host: alert.host,
      time: amount.toLocaleString(say.locale, { style: 'unit', unit, unitDisplay: 'long' }),
    })
  }
  const { provider, used, cap, currency } = alert
  return say('alert.money', { provider, used: money(say, used, currency), cap: money(say, cap, currency) })
}

/** Of edits to the gateway's file and the daemons' that are not in use. */
export function fileWarnings(say: Say, { file, hosts }: GatewayStatus): string[] {
  const readers = [{ name: say('config.gateway'), file }, ...hosts.filter(({ online }) => online)]
  return readers.flatMap(({ name, file: { trouble, needsRestart = [] } = {} }) => [
    ...(trouble ? [say('config.badEdit', { name, trouble })] : []),
    ...(needsRestart.length ? [say('config.needsRestart', { name, keys: needsRestart.join(', ') })] : []),
  ])
}

/** All that an owner should look into. */
export const warningsOf = (say: Say, status: GatewayStatus): string[] =>
  [
    ...fileWarnings(say, status),
    ...(status.alerts ?? []).map((alert) => alertText(say, alert)),
    ...(status.unmatched ?? []).map((each) => unmatchedWarning(say, each)),
    ...(status.unpriced ?? []).map((each) => say('config.unpriced', each)),
    status.lostWebhook ? say('config.lostWebhook') : undefined,
    storageWarning(say, status.storage),
  ].filter((warning) => warning !== undefined)
