import type { SettingsView } from '../../shared/api/settings.ts'
import type { GatewayStatus } from '../../shared/api/status.ts'
import { type ConfigValues, entriesOf, withoutSecret } from '../../shared/config/entries.ts'
import { canonical } from '../../shared/json.ts'
import { english } from '../../shared/messages/index.ts'
import { alertText, fileWarnings } from '../../shared/status-wording.ts'
import type { GatewayClient } from '../admin/client.ts'
import { type Finding, warn } from './finding.ts'

/** Says where what is running differs from `values`, the file on this machine. */
export async function* checkSettings(
  admin: GatewayClient,
  status: GatewayStatus,
  values: ConfigValues,
): AsyncGenerator<Finding> {
  for (const warning of fileWarnings(english, status))
    yield warn('settings', warning, 'Correct the file, or restart what reads it.')
  for (const alert of status.alerts ?? []) yield warn('alert', alertText(english, alert), 'See the dashboard.')
  for (const each of status.unpriced ?? [])
    yield warn('settings', english('config.unpriced', each), "Add it to the provider's prices.")
  const { entries } = await admin.request<SettingsView>('GET', '/admin/api/settings')
  const running = entries
    .filter(({ locked }) => locked)
    .map(({ section, name, value }) => canonical([section, name, value]))
  const unread = entriesOf(values)
    // A Worker is not given it.
    .filter(({ section, name }) => section !== 'general' || name !== 'publicUrl')
    .filter((entry) => !running.includes(canonical([entry.section, entry.name, withoutSecret(entry).value])))
  if (unread.length)
    yield warn(
      'settings',
      `the gateway is not running what this file says of ${unread.map(({ name }) => name).join(', ')}`,
      'Start it with this file, or on Cloudflare run "hearthgate deploy".',
    )
}
