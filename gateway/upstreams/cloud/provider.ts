import type { CloudConfig } from '../../../shared/config/schema.ts'
import { PLAIN_MODEL } from '../../../shared/inventory.ts'
import { CloudPace } from './pace.ts'
import { CloudQuirks } from './request.ts'

/** What is known of one OpenAI-compatible provider. Only the exit can send to it. */
export class Provider {
  /** Its host name, which is how people are told of it. */
  readonly name: string
  readonly config: CloudConfig
  readonly pace: CloudPace
  readonly #quirks = new Map<string, CloudQuirks>()

  constructor(config: CloudConfig) {
    this.name = new URL(config.baseUrl).host
    this.config = config
    this.pace = new CloudPace(config.requestsPerMinute)
  }

  quirksOf(model: string): CloudQuirks {
    const quirks = this.#quirks.get(model) ?? new CloudQuirks(model)
    this.#quirks.set(model, quirks)
    return quirks
  }
}

/** A provider's model that stands in for one at home. */
export interface StandIn {
  provider: Provider
  model: string
}

/** What the guard is told of any provider's model. */
export const CLOUD_MODEL = { abilities: { ...PLAIN_MODEL, toolRole: true }, learn() {}, mayThink: () => false }
