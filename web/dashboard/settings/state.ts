import { useState } from 'preact/hooks'
import type { EntryView, Section, SettingChange, SettingsView } from '../../../shared/api/settings.ts'
import { api } from '../../api.ts'
import { useApi } from '../../ui/loading.ts'
import { REFRESH_MS } from '../refresh.ts'

const SETTINGS = '/admin/api/settings'

export interface SettingsState extends SettingsView {
  of(section: Section): EntryView[]
  /** Shows what has been stored, whether or not `change` works. */
  after(change: Promise<unknown>): Promise<unknown>
  save(change: SettingChange): Promise<unknown>
}

export function useSettings(onChange: () => void): SettingsState | undefined {
  const [changes, setChanges] = useState(0)
  const { value } = useApi<SettingsView>(SETTINGS, { everyMs: REFRESH_MS, version: changes })
  const after = (change: Promise<unknown>) =>
    change.finally(() => {
      setChanges((count) => count + 1)
      onChange()
    })
  return (
    value && {
      ...value,
      of: (wanted) => value.entries.filter(({ section }) => section === wanted),
      after,
      save: (change) => after(api('PATCH', SETTINGS, change)),
    }
  )
}
