import { Fault } from '../../../shared/faults.ts'
import type { Inventory } from '../../../shared/inventory.ts'
import type { Channel } from '../../../shared/tunnel/channel.ts'
import { Mux, type Wire } from '../../../shared/tunnel/mux.ts'
import {
  HEARTBEAT_MS,
  type Operation,
  type ToDaemon,
  type ToGateway,
  toGateway,
} from '../../../shared/tunnel/protocol.ts'

/** While work is under way, a daemon silent for this long is pinged. */
const QUIET_MS = 2000
/** With a ping unanswered for this long, new work goes elsewhere if it can. */
const ASLEEP_MS = 1500
/** A ping waits behind uploads, so the time that they would take on a slow line is no sign of sleep. */
const SLOW_LINE_BYTES_A_MS = 100
const LONGEST_UPLOAD_MS = 6000
const DEAD_MS = 15_000
const MISSED_HEARTBEATS = 4

export interface HostWire extends Wire {
  /** When the daemon's last heartbeat came. The runtime answers those itself. */
  heartbeatAt(): number
}

interface LinkHandlers {
  onInventory(inventory: Inventory): void
  onClose(fault: Fault): void
}

/** The gateway's end of one tunnel. A sleeping machine leaves its socket open, so this also watches for silence. */
export class Link {
  readonly #wire: HostWire
  readonly #mux: Mux<ToGateway, ToDaemon>
  #heardAt = 0
  #pingedAt?: number
  /** When a slow line would have carried all that was sent, and when it would have carried the last ping. */
  #sentBy = 0
  #pingArrivesBy = 0
  readonly #awaitingPong = new Set<(answered: boolean) => void>()
  #watch?: ReturnType<typeof setTimeout>

  constructor(wire: HostWire, handlers: LinkHandlers) {
    this.#wire = wire
    const timedWire: Wire = {
      ...wire,
      send: (packet) => {
        const now = Date.now()
        const sentBy = Math.max(now, this.#sentBy) + packet.length / SLOW_LINE_BYTES_A_MS
        this.#sentBy = Math.min(sentBy, now + LONGEST_UPLOAD_MS)
        wire.send(packet)
      },
    }
    this.#mux = new Mux(timedWire, {
      controls: toGateway,
      onControl: (message) =>
        message.type === 'pong' ? this.#settlePings(true) : handlers.onInventory(message.inventory),
      onClose: (fault) => {
        clearTimeout(this.#watch)
        this.#pingedAt = undefined
        this.#settlePings(false)
        handlers.onClose(fault)
      },
    })
  }

  get lastHeardAt(): number {
    return Math.max(this.#heardAt, this.#wire.heartbeatAt())
  }

  get alive(): boolean {
    return Date.now() - this.lastHeardAt < MISSED_HEARTBEATS * HEARTBEAT_MS
  }

  get asleep(): boolean {
    return this.#pingedAt !== undefined && Date.now() - this.#pingArrivesBy > ASLEEP_MS
  }

  /** Pings the daemon, and returns a way to ask later whether it has been heard since. */
  ping(): () => boolean {
    if (this.#pingedAt === undefined) {
      this.#mux.control({ type: 'ping' })
      this.#pingedAt = Date.now()
      this.#pingArrivesBy = Math.max(this.#pingedAt, this.#sentBy)
    }
    const pingedAt = this.#pingedAt
    this.#startWatch()
    return () => this.#pingedAt !== pingedAt
  }

  async answersPing(): Promise<boolean> {
    const { promise, resolve } = Promise.withResolvers<boolean>()
    const timer = setTimeout(resolve, Math.max(0, this.#sentBy - Date.now()) + ASLEEP_MS, false)
    this.#awaitingPong.add(resolve)
    this.#mux.control({ type: 'ping' })
    return promise.finally(() => {
      clearTimeout(timer)
      this.#awaitingPong.delete(resolve)
    })
  }

  #settlePings(answered: boolean): void {
    for (const settle of this.#awaitingPong) settle(answered)
  }

  open(operation: Operation): Channel {
    this.#startWatch()
    return this.#mux.open(operation)
  }

  control(message: ToDaemon): void {
    this.#mux.control(message)
  }

  receive(packet: Uint8Array): void {
    this.#heardAt = Date.now()
    this.#pingedAt = undefined
    this.#mux.receive(packet)
  }

  close(fault = new Fault('host_offline')): void {
    this.#mux.close(fault)
  }

  /** No timer runs while all is idle, so that a Durable Object can hibernate. */
  #startWatch(): void {
    this.#watch ??= setTimeout(() => {
      this.#watch = undefined
      const now = Date.now()
      if (this.#pingedAt !== undefined && now - this.#pingedAt > DEAD_MS) return this.close()
      if (this.#mux.streams && now - this.#heardAt >= QUIET_MS) this.ping()
      else if (this.#mux.streams || this.#pingedAt !== undefined) this.#startWatch()
    }, QUIET_MS / 2)
  }
}
