import { once } from 'node:events'
import { type AddressInfo, connect, createServer, type Socket } from 'node:net'

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address() as AddressInfo
  await new Promise((resolve) => server.close(resolve))
  return port
}

export type TcpProxy = Awaited<ReturnType<typeof startProxy>>

/** A TCP relay to a loopback port that behaves like a poor line. */
export async function startProxy(targetPort: number) {
  const sockets = new Set<Socket>()

  function relay(from: Socket, to: Socket, direction: 'up' | 'down') {
    sockets.add(from)
    let line: Promise<unknown> = Promise.resolve()
    const inOrder = (step: () => void, carryingMs = 0) => {
      const due = proxy.delayMs && new Promise((resolve) => setTimeout(resolve, proxy.delayMs))
      if (carryingMs) line = line.then(() => new Promise((resolve) => setTimeout(resolve, carryingMs)))
      line = Promise.all([line, due]).then(() => proxy.silent === true || proxy.silent === direction || step())
    }
    from.on('error', () => {})
    from.on('data', (bytes) => {
      proxy.bytes[direction] += bytes.length
      inOrder(() => to.write(bytes), (1000 * bytes.length) / proxy.bytesPerSecond)
    })
    from.on('close', () => {
      sockets.delete(from)
      inOrder(() => to.destroySoon())
    })
  }

  const server = createServer({ noDelay: true }, (near) => {
    proxy.connections++
    if (proxy.refusing) return near.destroy()
    const far = connect({ port: targetPort, host: '127.0.0.1', noDelay: true })
    relay(near, far, 'up')
    relay(far, near, 'down')
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  const proxy = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** Added in each direction. */
    delayMs: 0,
    bytesPerSecond: Infinity,
    /** Swallows everything and closes nothing, like a router that forgot the connection. Or only one direction. */
    silent: false as boolean | 'up' | 'down',
    /** Drops new connections. */
    refusing: false,
    connections: 0,
    /** Up is toward the target. */
    bytes: { up: 0, down: 0 },
    /** Drops the open connections. */
    cut() {
      for (const socket of sockets) socket.destroy()
    },
    stop() {
      server.close()
      proxy.cut()
    },
  }
  return proxy
}
