import { NO_AIDS } from '../../../shared/aids.ts'
import { EFFORTS } from '../../../shared/chat.ts'
import type { CloudConfig } from '../../../shared/config/cloud.ts'
import { PLAIN_MODEL } from '../../../shared/inventory.ts'
import { CloudPace } from './pace.ts'
import { CloudQuirks } from './quirks.ts'

/** A runtime's `fetch`, which calls `onBegin` before any of the body can have left. */
export type Upload = (url: string | URL | Request, init: RequestInit, onBegin: () => void) => Promise<Response>

/** A redirect is not followed, since it would take the prompt to a host that nobody was told of. */
const uploadAtOnce: Upload = (url, init, onBegin) => {
  onBegin()
  return fetch(url, { ...init, redirect: 'manual' })
}

/** What is known of one OpenAI-compatible provider. Only the exit can send to it. */
export class Provider {
  readonly name: string
  readonly config: CloudConfig
  readonly pace: CloudPace
  readonly upload: Upload
  readonly #quirks: Map<string, CloudQuirks>

  /** It goes on with what is known of `earlier`, which is the same provider under older settings. */
  constructor(config: CloudConfig, upload = uploadAtOnce, earlier?: Provider) {
    this.upload = upload
    this.name = config.name
    this.config = config
    this.pace = earlier?.pace ?? new CloudPace()
    this.#quirks = earlier ? earlier.#quirks : new Map()
  }

  quirksOf(model: string): CloudQuirks {
    return this.#quirks.get(model) ?? new CloudQuirks(new URL(this.config.baseUrl).host)
  }

  keep(model: string, quirks: CloudQuirks): void {
    this.#quirks.set(model, quirks)
  }
}

/** A provider's model that stands in for one at home. */
export interface StandIn {
  provider: Provider
  model: string
}

/** What the guard is told of any provider's model. */
export const CLOUD_MODEL = {
  abilities: { ...PLAIN_MODEL, toolRole: true, opensThought: false, efforts: [...EFFORTS] },
  aids: NO_AIDS,
  learn() {},
  mayThink: () => false,
}
