import { Fault } from '../../../shared/faults.ts'
import type { Abilities, EngineInfo, Inventory, ModelProfile } from '../../../shared/inventory.ts'
import { log } from '../../../shared/log.ts'
import type { hosts, Learnt } from '../../state/store/tables/hosts.ts'
import { Health } from './health.ts'
import { type HostWire, Link } from './link.ts'
import { RecentPrompts } from './prompts.ts'
import { Speeds } from './speeds.ts'

export type HostRow = typeof hosts.$inferSelect

/** One model on one engine of one host. It lasts as long as the engine describes the model in the same way. */
export interface Place {
  host: Host
  engine: EngineInfo
  profile: ModelProfile
  learnt: Learnt
  speeds: Speeds
  health: Health
}

const NOTHING: Inventory = { engines: [], toolServers: [] }

/** An enrolled machine, online or not. */
export class Host {
  readonly row: HostRow
  /** As they came to the guard, which is the form that a forecast sees. */
  readonly asked = new RecentPrompts()
  /** As its engines got them. */
  readonly sent = new RecentPrompts()
  models = new Map<string, Place>()
  /** Called when `runningEngines` may have changed. */
  onEnginesChanged?: () => void
  readonly #onChange: (what: 'inventory' | 'learnt') => void
  #link?: Link
  #ready = false

  constructor(row: HostRow, onChange: (what: 'inventory' | 'learnt') => void) {
    this.row = row
    this.#onChange = onChange
    this.#indexModels()
    const stored = [...this.models.values()].flatMap(({ learnt }) => learnt.prompts ?? [])
    for (const prompts of [this.asked, this.sent]) prompts.restore(stored)
  }

  get inventory(): Inventory {
    return this.row.inventory ?? NOTHING
  }

  get online(): boolean {
    return this.#ready && this.#link?.alive === true
  }

  /** Null if it is online, or has never been. */
  get offlineSince(): number | null {
    if (this.online || !this.row.connectedAt) return null
    if (this.#ready && this.#link) return this.#link.lastHeardAt
    this.#noteAbsence(Date.now())
    return this.row.offlineSince
  }

  #noteAbsence(since: number): void {
    if (this.row.offlineSince) return
    this.row.offlineSince = since
    this.#onChange('learnt')
  }

  /** Undefined while its daemon is away. */
  get runningEngines(): EngineInfo[] | undefined {
    return this.#ready ? this.inventory.engines.filter(({ online }) => online) : undefined
  }

  get link(): Link {
    if (!this.#link) throw new Fault('host_offline')
    return this.#link
  }

  /** `resumed` is a socket that outlived a Durable Object's hibernation, whose inventory is the stored one. */
  connect(wire: HostWire, resumed = false): Link {
    this.disconnect()
    this.#link = new Link(wire, {
      onInventory: (inventory) => this.#takeInventory(inventory),
      onClose: (fault) => {
        log.info('host {host} is offline', { host: this.row.id, code: fault.code })
        if (this.#ready && this.#link) this.#noteAbsence(this.#link.lastHeardAt)
        this.#link = undefined
        this.#setReady(false)
      },
    })
    this.#setReady(resumed)
    return this.#link
  }

  /** A daemon dials only once it has lost its tunnel. So if the tunnel answers, whoever dials is a second copy. */
  async hasLiveDaemon(): Promise<boolean> {
    // One pong may have been on its way since before the tunnel broke.
    return (await this.#link?.answersPing()) === true && (await this.#link?.answersPing()) === true
  }

  disconnect(): void {
    this.#link?.close()
  }

  learn(place: Place, abilities?: Partial<Abilities>): void {
    if (abilities) {
      Object.assign(place.profile, abilities)
      place.learnt.abilities = { ...place.learnt.abilities, ...abilities }
    }
    this.#onChange('learnt')
  }

  /** All that it has learnt, for the store. */
  get learnt(): HostRow['learnt'] {
    const prompts = Map.groupBy(this.sent.stored, ({ engine, model }) => `${engine} ${model}`)
    for (const [key, { learnt }] of this.models) learnt.prompts = prompts.get(key)
    return this.row.learnt
  }

  #setReady(ready: boolean): void {
    this.#ready = ready
    if (ready) this.row.offlineSince = null
    this.onEnginesChanged?.()
  }

  #takeInventory({ engines, ...rest }: Inventory): void {
    if (!this.#ready) {
      log.info('host {host} is online', { host: this.row.id })
      this.row.connectedAt = Date.now()
    }
    // A daemon that starts before its engine knows no models yet. The last ones stay listed, as offline.
    const known = engines.filter(({ online, models }) => online || models.length)
    const stopped = this.inventory.engines
      .filter(({ id }) => !known.some((engine) => engine.id === id))
      .filter(({ id }) => !known.length || engines.some((engine) => engine.id === id))
      .map((engine) => ({ ...engine, online: false }))
    const wasLoaded = new Set([...this.models].flatMap(([key, { profile }]) => (profile.loaded ? key : [])))
    this.row.inventory = { engines: [...known, ...stopped], ...rest }
    this.#indexModels()
    for (const prompts of [this.asked, this.sent])
      prompts.keepOnly(({ engine, model }) => {
        const key = `${engine} ${model}`
        const place = this.models.get(key)
        // A model's first answer can come before the news that it has loaded.
        return place?.engine.online === true && (place.profile.loaded || !wasLoaded.has(key))
      })
    this.#setReady(true)
    this.#onChange('inventory')
  }

  #indexModels(): void {
    const models = new Map<string, Place>()
    const allLearnt: Record<string, Learnt> = {}
    for (const engine of this.inventory.engines) {
      for (const { loaded, aids, ...described } of engine.models) {
        const key = `${engine.id} ${described.name}`
        const signature = JSON.stringify(described)
        const stored = this.row.learnt?.[key]
        const learnt: Learnt = stored?.signature === signature ? stored : { signature }
        learnt.since ??= Date.now()
        const old = this.models.get(key)
        const profile = { modifiedAt: learnt.since, ...described, ...learnt.abilities, loaded }
        const model =
          old?.learnt === learnt
            ? old
            : { host: this, engine, profile, learnt, speeds: new Speeds(learnt), health: new Health() }
        model.engine = engine
        Object.assign(model.profile, { loaded, aids })
        models.set(key, model)
        allLearnt[key] = learnt
      }
    }
    this.models = models
    this.row.learnt = allLearnt
  }
}
