import { LRUCache } from 'lru-cache'
import { Fault } from '../../../shared/faults.ts'
import type { Abilities, EngineInfo, Inventory, ModelProfile } from '../../../shared/inventory.ts'
import { log } from '../../../shared/log.ts'
import { HostQueue } from '../../policies/queue/host-queue.ts'
import { Slicer } from '../../policies/queue/slicer.ts'
import type { hosts } from '../../state/store/tables/hosts.ts'
import { type HostWire, Link } from './link.ts'
import { embedOn, warmOn } from './operations.ts'
import { type Learnt, TrackRecord } from './speeds.ts'

export type HostRow = typeof hosts.$inferSelect

/** One model on one engine of one host. It lasts as long as the engine describes the model in the same way. */
export interface HomeModel {
  host: Host
  engine: EngineInfo
  profile: ModelProfile
  record: TrackRecord
}

const NOTHING: Inventory = { engines: [], toolServers: [] }

/** An enrolled machine, online or not. */
export class Host {
  readonly row: HostRow
  readonly queue = new HostQueue((busy) => this.slicer.setBusy(busy))
  readonly slicer = new Slicer({
    control: (message) => this.#link?.control(message),
    embed: async (request, signal) => embedOn(this.link, this.#engineOf(request.model), request, signal),
  })
  /** Prompt tokens that its engines probably still have cached, by conversation. */
  readonly conversations = new LRUCache<string, number>({ max: 16 })
  models = new Map<string, HomeModel>()
  readonly #onChange: (what: 'inventory' | 'learnt') => void
  readonly #warming = new Set<HomeModel>()
  #link?: Link
  #ready = false

  constructor(row: HostRow, onChange: (what: 'inventory' | 'learnt') => void) {
    this.row = row
    this.#onChange = onChange
    this.#indexModels()
  }

  get inventory(): Inventory {
    return this.row.inventory ?? NOTHING
  }

  get online(): boolean {
    return this.#ready && this.#link?.alive === true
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
        this.#link = undefined
        this.#setReady(false)
        this.slicer.reset(new Fault('host_offline'))
      },
    })
    this.#setReady(resumed)
    return this.#link
  }

  disconnect(): void {
    this.#link?.close()
  }

  learn(model: HomeModel, abilities?: Partial<Abilities>): void {
    if (abilities) {
      Object.assign(model.profile, abilities)
      model.record.learnt.abilities = { ...model.record.learnt.abilities, ...abilities }
    }
    this.#onChange('learnt')
  }

  /** Loads a model as a background job, so that it takes no chat's turn. */
  async warm(model: HomeModel): Promise<void> {
    if (this.#warming.has(model)) return
    this.#warming.add(model)
    const { engine, profile } = model
    try {
      const ticket = this.queue.enter({ person: '', kind: 'background', model: profile.name, engine: engine.id })
      await ticket.changed()
      try {
        if (ticket.state === 'running' && !profile.loaded)
          await warmOn(this.link, engine.id, profile.name, new AbortController().signal)
      } finally {
        this.queue.leave(ticket)
      }
    } catch {
      // The next request meets the same fault, and reports it.
    } finally {
      this.#warming.delete(model)
    }
  }

  #engineOf(name: string): string {
    for (const { engine, profile } of this.models.values()) if (profile.name === name && engine.online) return engine.id
    throw new Fault('engine_unavailable')
  }

  #setReady(ready: boolean): void {
    this.#ready = ready
    this.queue.setEngines(ready ? this.inventory.engines.filter(({ online }) => online) : [])
  }

  #takeInventory({ engines, toolServers }: Inventory): void {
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
    this.row.inventory = { engines: [...known, ...stopped], toolServers }
    this.#indexModels()
    this.#setReady(true)
    this.#onChange('inventory')
  }

  #indexModels(): void {
    const models = new Map<string, HomeModel>()
    const allLearnt: Record<string, Learnt> = {}
    for (const engine of this.inventory.engines) {
      for (const { loaded, ...described } of engine.models) {
        const key = `${engine.id} ${described.name}`
        const signature = JSON.stringify(described)
        const stored = this.row.learnt?.[key]
        const learnt = stored?.signature === signature ? stored : { signature }
        const old = this.models.get(key)
        const profile = { ...described, ...learnt.abilities, loaded }
        const model =
          old?.record.learnt === learnt ? old : { host: this, engine, profile, record: new TrackRecord(learnt) }
        model.engine = engine
        model.profile.loaded = loaded
        models.set(key, model)
        allLearnt[key] = learnt
      }
    }
    this.models = models
    this.row.learnt = allLearnt
  }
}
