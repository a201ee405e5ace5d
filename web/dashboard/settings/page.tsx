import type { GatewayStatus } from '../../../shared/api/status.ts'
import { Entries } from './entries.tsx'
import { APPROVAL_RULES, ASSISTANTS, MODELS } from './kinds.tsx'
import { Providers } from './providers.tsx'
import { SingleValues } from './single-values.tsx'
import { useSettings } from './state.ts'

export function Setup({ status, onChange }: { status: GatewayStatus; onChange(): void }) {
  const settings = useSettings(onChange)
  if (!settings) return null
  const props = { settings, status }
  const zones = [
    ...new Set([new Intl.DateTimeFormat().resolvedOptions().timeZone, ...Intl.supportedValuesOf('timeZone')]),
  ]
  return (
    <div class="grid">
      <Providers {...props} />
      <Entries {...props} kind={ASSISTANTS} />
      <Entries {...props} kind={MODELS} />
      <Entries {...props} kind={APPROVAL_RULES} />
      <SingleValues
        {...props}
        section="general"
        inputs={[
          { name: 'defaultModel', choices: status.models },
          { name: 'publicUrl', placeholder: location.origin },
          { name: 'timeZone', placeholder: settings.timeZone, choices: zones },
          { name: 'currency', placeholder: 'USD' },
        ]}
      />
      <SingleValues
        {...props}
        section="budget"
        inputs={[
          { name: 'firstToken', placeholder: '10s' },
          { name: 'stall', placeholder: '30s' },
          { name: 'turn', placeholder: '60s' },
        ]}
      />
      <SingleValues
        {...props}
        section="alerts"
        inputs={[
          { name: 'offlineFor', placeholder: '1h' },
          { name: 'webhook', placeholder: 'https://' },
        ]}
      />
    </div>
  )
}
