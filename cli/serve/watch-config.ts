import { unwatchFile, watchFile } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import type { FileState } from '../../shared/api/settings.ts'
import { wholeConfig } from '../../shared/config/schema.ts'
import { Fault, toFault } from '../../shared/faults.ts'
import { log } from '../../shared/log.ts'
import {
  type ConfigSchema,
  configPlaces,
  findConfigFile,
  type LoadedConfig,
  readConfigFile,
  readTextFile,
} from '../config-file.ts'

const LOOK_EVERY_MS = 300
/** A file that is being saved may be empty or cut short, so it is read only once it has stood still. */
const SETTLE_MS = 2 * LOOK_EVERY_MS

interface Watch<Schema extends ConfigSchema> {
  schema: Schema
  /** This process runs both halves, so a mistake in either keeps the old settings of both. */
  isWhole?: boolean
  /** As it was read at the start. */
  first: LoadedConfig<Schema>
  /** The values that are read only at the start, by their keys. */
  fixed(config: LoadedConfig<Schema>['config']): Record<string, unknown>
  /** Without `loaded`, the edit has a mistake. */
  take(state: FileState, loaded?: LoadedConfig<Schema>): Promise<void>
}

/** Reads one half's keys again whenever the file changes. Returns the way to stop. */
export function watchConfig<Schema extends ConfigSchema>({
  schema,
  isWhole,
  first,
  fixed,
  take,
}: Watch<Schema>): () => void {
  let file = first.file
  let hadKeys = Object.keys(first.values).length > 0
  let timer: NodeJS.Timeout | undefined

  async function read(): Promise<void> {
    try {
      file ??= findConfigFile()
      // A file that has gone or been emptied is a mistake, and not a wish for the defaults.
      if (file && hadKeys && !readTextFile(file).trim())
        throw new Fault('setup', `${file}: it is empty. For the defaults, write {}.`)
      if (isWhole) readConfigFile(wholeConfig, file)
      const loaded = readConfigFile(schema, file)
      hadKeys = Object.keys(loaded.values).length > 0
      const [was, is] = [fixed(first.config), fixed(loaded.config)]
      const needsRestart = Object.keys(is).filter((key) => !isDeepStrictEqual(was[key], is[key]))
      await take({ needsRestart }, loaded)
      if (needsRestart.length) log.warn('{keys} will change at the next start', { keys: needsRestart.join(', ') })
    } catch (error) {
      const trouble = toFault(error).message
      log.warn('the old settings stay: {trouble}', { trouble })
      await take({ trouble })
    }
  }

  function onChange(): void {
    clearTimeout(timer)
    timer = setTimeout(read, SETTLE_MS)
  }

  const places = file ? [file] : configPlaces()
  for (const place of places) watchFile(place, { interval: LOOK_EVERY_MS, persistent: false }, onChange)
  // It may have changed during the start, which can take minutes.
  onChange()
  return () => {
    clearTimeout(timer)
    for (const place of places) unwatchFile(place, onChange)
  }
}
