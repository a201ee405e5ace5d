import type { WebSocket } from 'ws'
import { Fault } from '../shared/faults.ts'
import type { Inventory } from '../shared/inventory.ts'
import { Mux } from '../shared/tunnel/mux.ts'
import { HEARTBEAT_MS, PING, type ToDaemon, type ToGateway, toDaemon } from '../shared/tunnel/protocol.ts'
import type { Operations } from './operations.ts'

/** Heartbeats that may go unanswered. */
const PATIENCE = 2

/** The daemon's end of one open socket. */
export class Tunnel {
  readonly #mux: Mux<ToDaemon, ToGateway>
  #offered?: string

  constructor(socket: WebSocket, operations: Operations) {
    let unanswered = 0
    // After sleep the socket looks open here and is long gone there; only the missing answers show it.
    const heartbeat = setInterval(
      () => (unanswered++ < PATIENCE ? socket.send(PING) : socket.terminate()),
      HEARTBEAT_MS,
    )
    const mux: Mux<ToDaemon, ToGateway> = new Mux(
      { send: (packet) => socket.send(packet), close: () => socket.terminate(), defer: setImmediate },
      {
        controls: toDaemon,
        onOpen: (channel, request) => void operations.run(channel, request),
        onClose() {
          clearInterval(heartbeat)
          // Libraries go on indexing without a gateway.
          operations.gate.setOpen(true)
        },
        onControl(message) {
          if (message.type === 'ping') mux.control({ type: 'pong' })
          else if (message.type === 'welcome') operations.batcher.intervalMs = message.batchMs
          else if (message.type === 'gate') operations.gate.setOpen(message.open)
          else operations.gate.allowOne()
        },
      },
    )
    socket.on('message', (data: Buffer, isBinary) => {
      unanswered = 0
      if (isBinary) mux.receive(data)
    })
    socket.on('close', () => this.close())
    this.#mux = mux
  }

  offer(inventory: Inventory): void {
    const offered = JSON.stringify(inventory)
    if (offered !== this.#offered) this.#mux.control({ type: 'inventory', inventory })
    this.#offered = offered
  }

  close(): void {
    this.#mux.close(new Fault('host_offline'))
  }
}
