interface Part {
  close(): unknown
}

interface Running<Kind> {
  part: Kind
  config: string
  users: number
  isRetired: boolean
}

/** Named parts that follow a config. One whose config is the same runs on. Any other closes once nobody is using it. */
export class Configured<Config, Kind extends Part> {
  readonly #open: (name: string, config: Config) => Kind
  readonly #running = new Map<string, Running<Kind>>()

  constructor(open: (name: string, config: Config) => Kind) {
    this.#open = open
  }

  get all(): Kind[] {
    return [...this.#running.values()].map(({ part }) => part)
  }

  get(name: string): Kind | undefined {
    return this.#running.get(name)?.part
  }

  apply(configs: Record<string, Config>): void {
    void this.keepOnly(configs)
    for (const [name, config] of Object.entries(configs))
      if (!this.#running.has(name))
        this.#running.set(name, {
          part: this.#open(name, config),
          config: JSON.stringify(config),
          users: 0,
          isRetired: false,
        })
  }

  /** Resolves when the others, as far as nobody is using them, have closed. */
  async keepOnly(configs: Record<string, Config>): Promise<void> {
    const outdated = [...this.#running].filter(([name, { config }]) => config !== JSON.stringify(configs[name]))
    for (const [name, running] of outdated) {
      this.#running.delete(name)
      running.isRetired = true
    }
    await Promise.all(outdated.map(([, { part, users }]) => users || part.close()))
  }

  /** Undefined if there is none of that name. */
  use<Result>(name: string, work: (part: Kind) => Promise<Result>): Promise<Result> | undefined {
    const running = this.#running.get(name)
    if (!running) return undefined
    running.users++
    return work(running.part).finally(() => {
      if (!--running.users && running.isRetired) void running.part.close()
    })
  }

  async close(): Promise<void> {
    await Promise.all(this.all.map((part) => part.close()))
  }
}
