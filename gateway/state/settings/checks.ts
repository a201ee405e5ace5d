import type { Entry } from '../../../shared/api/settings.ts'
import { mayBeEntry, withEntries } from '../../../shared/config/entries.ts'
import { checkConfig } from '../../../shared/config/parse.ts'
import { gatewayConfig } from '../../../shared/config/schema.ts'
import { Fault } from '../../../shared/faults.ts'

const MAX_ENTRY_CHARACTERS = 50_000

/** Only owners get it, and they are shown which key is wrong and why. */
export const badSetting = (why: string) => new Fault('bad_request', why, { problem: 'bad_setting', values: { why } })

/** Holds an entry to the file's schema. A provider's key may come later. */
export function checkEntry(entry: Entry): void {
  const { section, name, value } = entry
  if (!mayBeEntry(entry)) throw badSetting(`${name}: only the config file can set this`)
  if (JSON.stringify(value).length > MAX_ENTRY_CHARACTERS) throw badSetting(`${name}: it is too long`)
  const whole = section === 'cloud' ? { ...entry, value: { apiKey: 'later', ...(value as object) } } : entry
  const { assistants } = checkConfig(gatewayConfig, withEntries({}, [whole]), (path, fix) => {
    const shown = section === 'cloud' ? ['cloud', name, ...path.slice(2)] : path
    return badSetting(`${shown.join('.')}: ${fix}`)
  })
  if (assistants[name]?.done?.changed)
    throw badSetting(`assistants.${name}.done.changed: only the config file can name a folder`)
}
