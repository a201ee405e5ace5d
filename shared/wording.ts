// How the web app and the terminal tell people what is going on.
import type { Report, Status } from './events.ts'

const REASONS: Record<string, string> = {
  pinned: 'you asked for it',
  first_token: 'home was slow to start',
  turn: 'home was taking too long',
  queue: 'the line at home was too long',
  queue_full: 'the line at home was full',
  prefill: 'home would be slow to read this much',
  failing: 'home has been failing',
  host_offline: 'the home computer is offline',
  engine_unavailable: 'the model at home is not running',
  stalled: 'home stopped midway',
  incomplete: 'home stopped midway',
  context_length_exceeded: 'this is too long for the model at home',
  invalid_tool_call: "the model at home couldn't use its tools",
}

export function routeLabel({ route, reason }: Partial<Report>): string {
  if (route === 'cloud') return `Cloud: ${REASONS[reason ?? ''] ?? 'the model at home failed'}`
  return reason ? 'Home, but the cloud was asked too' : 'Home'
}

export function waitingLabel(status?: Status): string {
  if (status?.state === 'queued') return status.place === 1 ? 'Next in line…' : `Number ${status.place} in line…`
  return status?.state === 'loading' ? 'Loading the model…' : 'Working…'
}
