import type { GatewayConfig } from '../../../shared/config/schema.ts'
import type { AssistantConfig } from '../../../shared/config/tools.ts'
import type { Say } from '../../../shared/language.ts'
import type { Write } from '../../../shared/receipt.ts'
import type { Step } from '../../../shared/steps.ts'
import type { Caller } from '../../state/people.ts'

/** What an API knows of how a request stands to earlier ones. */
export interface Sending {
  /** The sender's own name for the request. However often it is sent under this name, a write runs once. */
  key?: string
  /** The web conversation that keeps the answer. */
  conversationId?: string
  /** The part of this answer that is already written. Its last step may wait for an approval. */
  resumed?: { steps: Step[]; writes: Write[]; hasText: boolean }
  /** Calls back if the whole response reaches the sender. */
  onDelivered?(listener: () => void): void
}

export interface AssistantPlan {
  readonly caller: Caller
  readonly name: string
  readonly kind: 'chat' | 'background'
  /** Unset for a plain model. */
  readonly assistant?: AssistantConfig
  /** The gateway's address, for a link to an approval. */
  readonly origin: string
  /** The client shows approvals and receipts by itself. */
  readonly interactive: boolean
  readonly sending: Sending
  readonly say: Say
  readonly config: Pick<GatewayConfig, 'approvals' | 'timeZone'>
  /** The right that holds now. */
  mayUseTools(server: string): boolean
}
