import type { CloudConfig } from '../../../shared/config/cloud.ts'
import { Provider, type Upload } from './provider.ts'

/** The providers that are on, in the order in which they are tried. */
export class Providers {
  all: Provider[] = []
  readonly #upload?: Upload

  constructor(upload?: Upload) {
    this.#upload = upload
  }

  apply(configs: CloudConfig[]): void {
    this.all = configs.map((config) => {
      const earlier = this.#at(config)
      // A new key deserves a new try, whatever the old one was told.
      return new Provider(config, this.#upload, earlier?.config.apiKey === config.apiKey ? earlier : undefined)
    })
  }

  /** Whether one that a request began with is still on, at the same address. */
  isOn({ config }: Provider): boolean {
    return this.#at(config) !== undefined
  }

  /** One that people's requests don't use, and so learn nothing from. */
  forTrial(config: CloudConfig): Provider {
    return new Provider(config, this.#upload)
  }

  #at({ name, baseUrl }: CloudConfig): Provider | undefined {
    return this.all.find(({ config }) => config.name === name && config.baseUrl === baseUrl)
  }
}
