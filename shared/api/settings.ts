// The part of the config that owners can also set in the dashboard, as entries that each have one owner.

export const SECTIONS = ['cloud', 'assistants', 'models', 'rules', 'budget', 'general', 'alerts'] as const
export type Section = (typeof SECTIONS)[number]

export interface Entry {
  section: Section
  name: string
  /** As a file would have it. */
  value: unknown
}

export interface EntryView extends Entry {
  /** The file sets it. */
  locked: boolean
  /** Set for an entry that has a provider's key or a webhook's address, which `value` leaves out. */
  hasSecret?: boolean
  /** Of a provider. */
  enabled?: boolean
}

/** Sets an entry, or with a `value` of null removes it. */
export interface SettingChange extends Entry {
  /** The value that the sender saw, or null for none. If that is no longer so, nothing is changed. */
  base?: unknown
}

/** How a running gateway or daemon stands to its file. */
export interface FileState {
  /** Why its latest edit is not in use. */
  trouble?: string
  /** Keys that have changed, and are read only at the start. */
  needsRestart?: string[]
}

export interface SettingsView {
  entries: EntryView[]
  /** The one in use, whether or not it is set. */
  timeZone: string
}

/** What a provider did with three requests of our own words. */
export interface ProviderTrial {
  model: string
  /** Each is the provider's complaint. Past one about `hello`, nothing more was tried. */
  troubles: { hello?: string; fields?: string; tools?: string }
  leftOut: string[]
  throughResponses: boolean
}
