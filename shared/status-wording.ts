// How the dashboard, `status` and `doctor` tell an owner what state things are in.
import { type AidsView, namesOfAids } from './aids.ts'
import type { StorageUse, UnmatchedName } from './api/status.ts'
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
