import { Mux, type MuxHandlers } from '../../shared/tunnel/mux.ts'
import { toDaemon, toGateway } from '../../shared/tunnel/protocol.ts'

/** The gateway's end of a tunnel in memory. `onOpen` is the daemon. */
export function tunnel(onOpen: MuxHandlers<unknown>['onOpen']) {
  const wireTo = (far) => ({ send: (packet) => far().receive(packet), close() {}, defer: queueMicrotask })
  const quiet = { onControl() {}, onClose() {} }
  const gateway = new Mux(
    wireTo(() => daemon),
    { ...quiet, controls: toGateway },
  )
  const daemon = new Mux(
    wireTo(() => gateway),
    { ...quiet, controls: toDaemon, onOpen },
  )
  return gateway
}
