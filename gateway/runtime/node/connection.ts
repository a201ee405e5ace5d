import type { IncomingMessage, ServerResponse } from 'node:http'
import { Fault } from '../../../shared/faults.ts'
import { type Connection, MAX_BLOCKED_SECONDS, type Sink } from '../../api/http/connection.ts'

/** A proxy or tunnel on this machine says whom it speaks for. Anyone else could lie. */
const LOOPBACK = /^(127\.|::1$|::ffff:127\.)/

/** Moves a request's bytes through Node's own streams. */
export class NodeConnection implements Connection {
  readonly #incoming: IncomingMessage
  readonly #outgoing: ServerResponse
  /** What was written while the response was still passing through the middleware. */
  #early?: { text: string; ended: boolean }
  #drained?: PromiseWithResolvers<void>

  constructor(incoming: IncomingMessage, outgoing: ServerResponse) {
    this.#incoming = incoming
    this.#outgoing = outgoing
    // Before the reply is complete, silence is ours. A stream watches for a blocked caller by itself.
    outgoing.setTimeout(MAX_BLOCKED_SECONDS * 1000, () => outgoing.writableEnded && outgoing.destroy())
  }

  get address(): string {
    const { socket, headers } = this.#incoming
    const peer = socket.remoteAddress ?? ''
    const forwarded = String(headers['x-forwarded-for'] ?? '')
      .split(',')
      .at(-1)
      ?.trim()
    return (LOOPBACK.test(peer) && forwarded) || peer
  }

  read(take: (piece: Uint8Array) => void): Promise<void> {
    const incoming = this.#incoming
    return new Promise((resolve, reject) => {
      const onData = (piece: Buffer) => {
        try {
          take(piece)
        } catch (error) {
          incoming.off('data', onData)
          reject(error)
        }
      }
      incoming.on('data', onData).on('end', resolve)
      this.onClose(() => incoming.readableEnded || reject(new Fault('cancelled')))
    })
  }

  onClose(listener: () => void): void {
    if (this.#outgoing.closed) listener()
    else this.#outgoing.on('close', listener)
  }

  onDelivered(listener: () => void): void {
    if (!this.#outgoing.destroyed) this.#outgoing.on('finish', listener)
  }

  stream(headers: Record<string, string>): Sink {
    const outgoing = this.#outgoing
    this.#early = { text: '', ended: false }
    return {
      response: new Response(null, { headers }),
      write: (text) => {
        if (this.#early) this.#early.text += text
        else if (!outgoing.write(text) && !outgoing.destroyed) return this.#untilDrained()
        return undefined
      },
      end: () => {
        if (this.#early) this.#early.ended = true
        else outgoing.end()
      },
      destroy: () => outgoing.destroy(),
    }
  }

  /** If the app answered with a stream, sends its head, as the middleware left it, and returns true. */
  startStream({ status, headers }: Response): boolean {
    const early = this.#early
    if (!early) return false
    this.#early = undefined
    this.#outgoing.writeHead(status, [...headers].flat())
    if (early.ended) this.#outgoing.end(early.text)
    else if (early.text) this.#outgoing.write(early.text)
    else this.#outgoing.flushHeaders()
    return true
  }

  #untilDrained(): Promise<void> {
    if (this.#drained) return this.#drained.promise
    const drained = Promise.withResolvers<void>()
    const resume = () => {
      this.#outgoing.off('drain', resume).off('close', resume)
      this.#drained = undefined
      drained.resolve()
    }
    this.#outgoing.on('drain', resume).on('close', resume)
    this.#drained = drained
    return drained.promise
  }
}
