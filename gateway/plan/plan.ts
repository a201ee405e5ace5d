import type { AidName } from '../../shared/aids.ts'
import type { Budget, GatewayConfig } from '../../shared/config/schema.ts'
import type { AssistantConfig } from '../../shared/config/tools.ts'
import type { Say } from '../../shared/language.ts'
import type { Route } from '../../shared/report.ts'
import type { Sending } from '../policies/assistant/plan.ts'
import type { PreparePlan } from '../policies/prepare/index.ts'
import type { Caller } from '../state/people.ts'
import type { Provider, StandIn } from '../upstreams/cloud/provider.ts'
import type { Place } from '../upstreams/home/host.ts'

/** What an API knows of a request, beside the chat itself. */
export interface ChatOptions {
  /** Its name in the request log. */
  api: string
  /** Whether the caller sees events as they come. */
  stream: boolean
  /** Where people reach the gateway. */
  origin: string
  route?: Route
  background?: boolean
  guard?: boolean
  /** Exactly these aids, in place of the model's own. */
  aids?: readonly AidName[]
  /** The caller shortens its own history when it is told that this is too long. */
  compacts?: boolean
  /** The prompt is only to be read into the engine's cache. */
  prepares?: boolean
  /** This request's own first-token budget, in milliseconds. */
  firstToken?: number
  /** The client shows status events and can answer approvals. */
  interactive?: boolean
  sending?: Sending
  /** The sender's own say on a provider, beside the person's rights. It is asked again at each departure. */
  consents?(provider: string): boolean
}

/** What every plan holds. */
interface RequestPlan {
  readonly caller: Caller
  readonly api: string
  /** The model, alias or assistant, as it is listed. */
  readonly name: string
  readonly homeModel: string
  /** The places that have the model now. */
  places(): Place[]
}

export interface EmbedPlan extends RequestPlan {
  readonly kind: 'embed'
}

/** All that is decided about a chat before it starts. Its functions read what may change while it runs. */
export interface Plan extends RequestPlan {
  readonly kind: 'chat' | 'background'
  /** As it was when the request began. */
  readonly config: GatewayConfig
  readonly assistant?: AssistantConfig
  /** Tells conversations apart, so that each goes back to the host that has it cached. */
  readonly conversation: string
  readonly budget: Readonly<Budget>
  readonly origin: string
  readonly stream: boolean
  readonly interactive: boolean
  readonly sending: Sending
  readonly guarded: boolean
  readonly compacts: boolean
  readonly aids?: readonly AidName[]
  /** An answer whose prompt left the house ends in a line that says so. */
  readonly cloudNotice: boolean
  /** Speaks the language that the person has chosen. */
  readonly say: Say
  /** False if it is pinned to the cloud, or is for a provider's own model. */
  readonly usesHome: boolean
  /** In the order in which they are tried. Empty if it must stay home. */
  readonly standIns: readonly StandIn[]
  mayLeave(provider: Provider): boolean
  mayUseTools(server: string): boolean
}

/** Of work that is done for no person. */
export type StandingPlan = PreparePlan &
  Pick<Plan, 'name' | 'config' | 'mayUseTools'> & { readonly assistant: AssistantConfig }
