import { eq } from 'drizzle-orm'
import { newId } from '../../../shared/chat.ts'
import { Fault } from '../../../shared/faults.ts'
import type { ToolServerInfo } from '../../../shared/inventory.ts'
import { hashSecret, newSecret } from '../../../shared/secrets.ts'
import type { ToolRequest, ToolResult } from '../../../shared/tunnel/protocol.ts'
import type { Database } from '../../state/store/database.ts'
import { hosts as table } from '../../state/store/tables/hosts.ts'
import { WriteBehind } from '../../state/store/write-behind.ts'
import { Host, type HostRow, type Place } from './host.ts'
import { toolOn } from './operations.ts'

/** All enrolled machines, and the models that they offer. */
export class Hosts {
  /** Is called when a host has said what it offers. */
  onInventory?: () => void
  readonly #db: Database
  readonly #hosts = new Map<string, Host>()
  readonly #unsaved = new Set<Host>()
  #models = new Map<string, Place[]>()
  readonly #writer = new WriteBehind(() => this.#saveChanged())

  constructor(db: Database) {
    this.#db = db
    this.reload()
  }

  /** Each model's name, with every place that has it. */
  get models(): ReadonlyMap<string, Place[]> {
    return this.#models
  }

  get all(): Host[] {
    return [...this.#hosts.values()]
  }

  get(id: string): Host | undefined {
    return this.#hosts.get(id)
  }

  async create(name: string): Promise<{ id: string; token: string }> {
    const token = newSecret('hgh_')
    const tokenHash = await hashSecret(token)
    if (this.all.some(({ row }) => row.name === name))
      throw new Fault('conflict', `There is already a host named ${name}.`, { param: 'name', problem: 'name_taken' })
    const row = this.#db
      .insert(table)
      .values({ id: newId('host_'), name, tokenHash, createdAt: Date.now() })
      .returning()
      .get()
    this.#add(row)
    return { id: row.id, token }
  }

  remove(id: string): boolean {
    const host = this.#hosts.get(id)
    if (!host) return false
    this.#db.delete(table).where(eq(table.id, id)).run()
    this.#hosts.delete(id)
    this.#indexModels()
    host.disconnect()
    return true
  }

  /** Reads the table anew. Daemons are dropped, and dial in again if they are still enrolled. */
  reload(): void {
    for (const host of this.all) host.disconnect()
    this.#hosts.clear()
    this.#unsaved.clear()
    for (const row of this.#db.select().from(table).all()) this.#add(row)
    this.#indexModels()
  }

  update(host: Host, fields: Partial<HostRow>): void {
    this.#db.update(table).set(fields).where(eq(table.id, host.row.id)).run()
    Object.assign(host.row, fields)
  }

  toolServers(): (ToolServerInfo & { hostId: string })[] {
    return this.all.flatMap((host) =>
      host.inventory.toolServers.map((server) => ({
        ...server,
        online: server.online && host.online,
        hostId: host.row.id,
      })),
    )
  }

  /** Throws `tool_unavailable` if the call surely never started, and `host_offline` if its outcome is unknown. */
  async callTool(hostId: string, request: ToolRequest, signal: AbortSignal): Promise<ToolResult> {
    const host = this.#hosts.get(hostId)
    if (!host?.online) throw new Fault('tool_unavailable', `The machine that runs ${request.server} is offline.`)
    return toolOn(host.link, request, signal)
  }

  flush(): void {
    this.#writer.now()
  }

  #saveChanged(): void {
    for (const host of this.#unsaved) {
      const { inventory, connectedAt, offlineSince } = host.row
      this.update(host, { inventory, learnt: host.learnt, connectedAt, offlineSince })
      this.#unsaved.delete(host)
    }
  }

  #add(row: HostRow): void {
    const host: Host = new Host(row, (what) => {
      this.#unsaved.add(host)
      if (what === 'learnt') this.#writer.soon()
      else {
        this.#indexModels()
        this.flush()
        this.onInventory?.()
      }
    })
    this.#hosts.set(row.id, host)
  }

  #indexModels(): void {
    this.#models = Map.groupBy(
      this.all.flatMap((host) => [...host.models.values()]),
      ({ profile }) => profile.name,
    )
  }
}
