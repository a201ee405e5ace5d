import type { ModelProfile } from '../inventory.ts'

/** A model, alias or assistant, as one person is offered it. */
export interface ModelListing extends ModelProfile {
  online: boolean
  assistant: boolean
  /** It is an assistant with a tool server that this person may use. */
  runsTools: boolean
  /** Its answers to this person may come from the cloud. */
  cloud: boolean
  /** Set if it is a provider's own model, which never answers at home. */
  provider?: string
}

/** An entry of `/v1/models`. */
export interface OpenAiModel {
  id: string
  object: 'model'
  created: number
  owned_by: string
  hearthgate: Pick<
    ModelListing,
    'online' | 'loaded' | 'assistant' | 'cloud' | 'chat' | 'embed' | 'vision' | 'thinking' | 'provider'
  > & { context: number | null }
}
