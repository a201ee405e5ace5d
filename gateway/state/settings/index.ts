import type { Entry, EntryView, FileState, SettingChange } from '../../../shared/api/settings.ts'
import { type CloudConfig, provider } from '../../../shared/config/cloud.ts'
import {
  addressOf,
  type ConfigValues,
  entriesOf,
  hasSecretPart,
  withEntries,
  withoutSecret,
  withSecret,
} from '../../../shared/config/entries.ts'
import { checkConfig, mistakeIn } from '../../../shared/config/parse.ts'
import { type GatewayConfig, gatewayConfig } from '../../../shared/config/schema.ts'
import { Fault, toFault } from '../../../shared/faults.ts'
import { canonical } from '../../../shared/json.ts'
import { sameModel } from '../../../shared/model-names.ts'
import { tryWrite } from '../store/write-behind.ts'
import { badSetting, checkEntry } from './checks.ts'
import type { StoredEntries, StoredEntry } from './stored.ts'

const MAX_ENTRIES = 200

type Place = Pick<Entry, 'section' | 'name'>

const isAt = (place: Place) => (other: Place) =>
  place.section === other.section &&
  (['models', 'assistants'].includes(place.section) ? sameModel(place.name, other.name) : place.name === other.name)

const cloudOf = ({ value }: Entry) => (value as { cloud?: unknown }).cloud

/** The settings that hold: the file's, and for all that it leaves open, the dashboard's. */
export class Settings {
  /** It is replaced and never changed, so a request keeps the one that it began with. */
  config: GatewayConfig
  fileState: FileState = {}
  /** Why the dashboard's settings are not in use, as after a restore from a later version. */
  trouble?: string
  onChange = () => {}
  readonly #store: StoredEntries
  #file: ConfigValues
  #stored: StoredEntry[] = []
  /** Changes are made one at a time, since encryption takes a turn. */
  #lastChange: Promise<unknown> = Promise.resolve()

  /** `reload` reads the dashboard's part. */
  constructor(store: StoredEntries, file: ConfigValues) {
    this.#store = store
    this.#file = file
    this.config = gatewayConfig.parse(file)
  }

  get views(): EntryView[] {
    const ofFile = entriesOf(this.#file).map((entry) => ({
      ...entry,
      ...withoutSecret(entry),
      enabled: true,
      locked: true,
    }))
    const own = this.#own.map((entry) => ({ ...entry, locked: false }))
    return [...ofFile, ...own].map(({ section, name, value, locked, secret, enabled }) => ({
      ...{ section, name, value, locked },
      ...(hasSecretPart({ section, name, value }) && { hasSecret: secret !== undefined }),
      ...(section === 'cloud' && { enabled: enabled && secret !== undefined }),
    }))
  }

  /** Whether they are on or off. */
  get providerNames(): string[] {
    return this.views.flatMap(({ section, name }) => (section === 'cloud' ? name : []))
  }

  /** Whether it is on or off. */
  provider(name: string): CloudConfig {
    const running = this.config.cloud.find((each) => each.name === name)
    if (running) return running
    const entry = this.#providerWithKey(name)
    return provider.parse({ ...(entry.value as object), name, apiKey: entry.secret })
  }

  reload(): Promise<void> {
    return this.#change(() => {})
  }

  /** Without `values`, the file has a mistake, and what it said before stays. */
  takeFile(state: FileState, values = this.#file): Promise<void> {
    return this.#change(() => {
      this.#file = values
      this.fileState = state
    })
  }

  set({ base, ...entry }: SettingChange): Promise<void> {
    return this.#change(async () => {
      const before = (entry.value === null && this.#own.find(isAt(entry))) || this.#editable(entry)
      if (base !== undefined && canonical(base) !== canonical(before?.value ?? null))
        throw new Fault('conflict', `${entry.name} has been changed meanwhile.`, {
          problem: base === null ? 'name_taken' : 'changed_elsewhere',
        })
      if (entry.value === null) return before && this.#store.remove(before)
      checkEntry(entry)
      if (!before && this.#stored.length >= MAX_ENTRIES) throw badSetting(`there may be ${MAX_ENTRIES} settings`)
      const { value, secret } = withoutSecret(entry)
      // Neither a key nor consent carries over to another address.
      const kept = before && addressOf(before) === addressOf({ ...entry, value }) ? before : undefined
      await this.#store.write({
        ...entry,
        name: before?.name ?? entry.name,
        value,
        secret: secret ?? kept?.secret,
        enabled: entry.section !== 'cloud' || (kept?.enabled === true && kept.secret !== undefined),
        position: before?.position ?? (this.#stored.at(-1)?.position ?? 0) + 1,
      })
    })
  }

  /** `baseUrl` is the address that the owner agrees to. */
  turnOn(name: string, baseUrl: string): Promise<void> {
    return this.#change(() => {
      const entry = this.#providerWithKey(name)
      if (addressOf(entry) !== baseUrl)
        throw new Fault('conflict', `${name} has another address now.`, { problem: 'changed_elsewhere' })
      this.#store.update([entry, { enabled: true }])
    })
  }

  turnOff(name: string): Promise<void> {
    return this.#change(() => this.#store.update([this.#ownProvider(name), { enabled: false }]))
  }

  moveUp(name: string): Promise<void> {
    return this.#change(() => {
      const moved = this.#ownProvider(name)
      const above = this.#own.findLast(({ section, position }) => section === 'cloud' && position < moved.position)
      if (above) this.#store.update([moved, { position: above.position }], [above, { position: moved.position }])
    })
  }

  /** Those that the file doesn't set. The others stay stored, and are back if it stops setting them. */
  get #own(): StoredEntry[] {
    const ofFile = entriesOf(this.#file)
    return this.#stored.flatMap((entry) => {
      const taken = ofFile.find(isAt(entry))
      if (!taken) return entry
      // A file that says nothing about the cloud must not let a model go there.
      const keepsHome = entry.section === 'models' && cloudOf(entry) === false && cloudOf(taken) === undefined
      return keepsHome ? { ...entry, value: { cloud: false } } : []
    })
  }

  #editable(place: Place): StoredEntry | undefined {
    if (entriesOf(this.#file).some(isAt(place)))
      throw new Fault('conflict', `The config file sets ${place.name}. Change it there.`, { problem: 'locked' })
    return this.#stored.find(isAt(place))
  }

  #ownProvider(name: string): StoredEntry {
    const entry = this.#editable({ section: 'cloud', name })
    if (!entry) throw new Fault('not_found', 'There is no such provider.')
    return entry
  }

  #providerWithKey(name: string): StoredEntry {
    const entry = this.#ownProvider(name)
    if (!entry.secret) throw new Fault('conflict', `${name} has no key.`, { problem: 'no_provider_key' })
    return entry
  }

  #change(work: () => unknown): Promise<void> {
    const done = this.#lastChange.then(work).then(() => this.#apply())
    this.#lastChange = done.catch(() => {})
    return done
  }

  async #apply(): Promise<void> {
    this.#stored = await this.#store.read()
    const own = this.#own
    // Otherwise, taking a provider out of the file would turn the dashboard's one of that name on.
    const replaced = this.#stored.filter((entry) => entry.section === 'cloud' && entry.enabled && !own.includes(entry))
    for (const entry of replaced) tryWrite(() => this.#store.update([entry, { enabled: false }]))
    const inUse = own.flatMap((entry) => {
      if (!hasSecretPart(entry)) return entry
      return entry.enabled && entry.secret ? withSecret(entry, entry.secret) : []
    })
    const before = this.config
    try {
      this.config = checkConfig(gatewayConfig, withEntries(this.#file, inUse), mistakeIn("the dashboard's settings"))
      this.trouble = undefined
    } catch (error) {
      // One of them may be what keeps a model at home.
      this.config = { ...gatewayConfig.parse(this.#file), cloud: [] }
      this.trouble = toFault(error).message
    }
    if (JSON.stringify(this.config) !== JSON.stringify(before)) this.onChange()
  }
}
