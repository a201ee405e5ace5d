// Takes a config apart into the entries that the dashboard shows, and puts entries together again.
import type { Entry, Section } from '../api/settings.ts'
import { nameOfProvider } from './cloud.ts'

/** A config as it is written, with its variables filled in. */
export type ConfigValues = Record<string, unknown>

const GENERAL = ['defaultModel', 'titles', 'publicUrl', 'timeZone', 'currency']

const keysOf = (value: unknown) => (value ?? {}) as ConfigValues

/** `values` have passed the schema. */
export function entriesOf(values: ConfigValues): Entry[] {
  const providers = [values.cloud ?? []].flat() as Parameters<typeof nameOfProvider>[0][]
  const sections: Record<Section, [string, unknown][]> = {
    cloud: providers.map(({ name, ...value }) => [nameOfProvider({ name, ...value }), value]),
    assistants: Object.entries(keysOf(values.assistants)),
    models: Object.entries(keysOf(values.models)),
    rules: Object.entries(keysOf(keysOf(values.approvals).rules)),
    budget: Object.entries(keysOf(values.budget)),
    general: Object.entries(values).filter(([name]) => GENERAL.includes(name)),
    alerts: Object.entries(keysOf(values.alerts)),
  }
  return Object.entries(sections).flatMap(([section, all]) =>
    all.map(([name, value]) => ({ section: section as Section, name, value })),
  )
}

export const mayBeEntry = ({ section, name }: Entry) =>
  section === 'general' ? GENERAL.includes(name) : name !== '__proto__'

const withKeys = (value: unknown, more: unknown) => (typeof value === 'object' ? { ...value, ...keysOf(more) } : more)

/** Providers come after those that `values` has. */
export function withEntries(values: ConfigValues, entries: Entry[]): ConfigValues {
  const of = (wanted: Section) => entries.filter(({ section }) => section === wanted)
  const added = (to: unknown, section: Section) => ({
    ...keysOf(to),
    ...Object.fromEntries(of(section).map(({ name, value }) => [name, value])),
  })
  return {
    ...added(values, 'general'),
    cloud: [...[values.cloud ?? []].flat(), ...of('cloud').map(({ name, value }) => ({ ...keysOf(value), name }))],
    assistants: added(values.assistants, 'assistants'),
    models: {
      ...keysOf(values.models),
      ...Object.fromEntries(
        of('models').map(({ name, value }) => [name, withKeys(keysOf(values.models)[name], value)]),
      ),
    },
    approvals: { ...keysOf(values.approvals), rules: added(keysOf(values.approvals).rules, 'rules') },
    budget: added(values.budget, 'budget'),
    alerts: added(values.alerts, 'alerts'),
  }
}

/** A webhook's address is a key too, since whoever has it can post. Its host is left to be shown. */
export function withoutSecret({ section, name, value }: Entry): { value: unknown; secret?: string } {
  if (section === 'alerts' && name === 'webhook') return { value: new URL(String(value)).host, secret: String(value) }
  if (section !== 'cloud') return { value }
  const { apiKey, ...rest } = keysOf(value)
  return { value: rest, secret: apiKey as string | undefined }
}

export const withSecret = (entry: Entry, secret: string): Entry => ({
  ...entry,
  value: entry.section === 'cloud' ? { ...keysOf(entry.value), apiKey: secret } : secret,
})

export const hasSecretPart = ({ section, name }: Entry) =>
  section === 'cloud' || (section === 'alerts' && name === 'webhook')

/** Where an entry's secret is sent. */
export const addressOf = ({ section, value }: Entry) => String(section === 'cloud' ? keysOf(value).baseUrl : value)
