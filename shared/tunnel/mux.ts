import * as z from 'zod'
import { Fault, isFaultCode, type Problem, toFault } from '../faults.ts'
import { Channel, type ChannelOwner } from './channel.ts'
import { pack, unpack } from './json.ts'
import { FRAME_HEADER_BYTES, Frame, failure, MAX_OPERATION_BYTES, type Operation, WINDOW_BYTES } from './protocol.ts'

/** All that the tunnel needs of a WebSocket. */
export interface Wire {
  send(packet: Uint8Array): void
  close(reason: string): void
  /** Runs `flush` soon. Frames written until then share one packet. */
  defer(flush: () => void): void
}

export interface MuxHandlers<Control> {
  controls: z.ZodType<Control>
  onControl(message: Control): void
  onOpen?(channel: Channel, operation: Uint8Array): void
  onClose(fault: Fault): void
}

const MAX_STREAMS = 4096
const LAST_STREAM_ID = 2 ** 32 - 1
const EMPTY = new Uint8Array()
const credit = z.int().positive()
const typed = z.looseObject({ type: z.string() })

/** Many streams on one socket. Both ends use it. */
export class Mux<Incoming, Outgoing> implements ChannelOwner {
  readonly #wire: Wire
  readonly #handlers: MuxHandlers<Incoming>
  readonly #channels = new Map<number, Channel>()
  // A Durable Object that wakes on an old socket must not reuse the ids of its earlier life.
  #lastId = Math.floor(Math.random() * LAST_STREAM_ID)
  #frames: { type: number; stream: number; payload: Uint8Array }[] = []
  #frameBytes = 0
  #fault?: Fault

  constructor(wire: Wire, handlers: MuxHandlers<Incoming>) {
    this.#wire = wire
    this.#handlers = handlers
  }

  get streams(): number {
    return this.#channels.size
  }

  open(operation: Operation): Channel {
    if (this.#fault) throw this.#fault
    if (this.streams >= MAX_STREAMS) throw new Fault('queue_full', undefined, { retryAfter: 1 })
    const payload = pack(operation)
    if (payload.length > MAX_OPERATION_BYTES)
      throw new Fault('too_large', 'The fields beside the messages and tools are too large for this daemon. Update it.')
    this.#lastId = (this.#lastId % LAST_STREAM_ID) + 1
    this.write(Frame.open, this.#lastId, payload)
    return this.#add(this.#lastId)
  }

  control(message: Outgoing): void {
    this.write(Frame.control, 0, pack(message))
  }

  receive(packet: Uint8Array): void {
    const view = new DataView(packet.buffer, packet.byteOffset, packet.length)
    try {
      for (let at = 0; at < packet.length && !this.#fault; ) {
        const start = at + FRAME_HEADER_BYTES
        const end = start > packet.length ? Infinity : start + view.getUint32(at + 5)
        if (end > packet.length) throw new Fault('protocol_error')
        this.#dispatch(view.getUint8(at), view.getUint32(at + 1), packet.subarray(start, end))
        at = end
      }
    } catch (error) {
      this.close(toFault(error))
    }
  }

  /** The one exit: fails every stream. Safe to repeat. */
  close(fault: Fault): void {
    if (this.#fault) return
    this.#flush()
    this.#fault = fault
    this.#wire.close(fault.code)
    this.#handlers.onClose(fault)
    // Whatever broke the socket, each stream has lost its host.
    const lost =
      fault.code === 'host_offline' ? fault : new Fault('host_offline', `The tunnel closed: ${fault.message}`)
    for (const channel of this.#channels.values()) channel.close(lost)
  }

  write(type: number, stream: number, payload: Uint8Array = EMPTY): void {
    if (this.#fault) return
    if (!this.#frames.length) this.#wire.defer(this.#flush)
    this.#frames.push({ type, stream, payload })
    this.#frameBytes += FRAME_HEADER_BYTES + payload.length
    if (this.#frameBytes >= WINDOW_BYTES) this.#flush()
  }

  forget(stream: number): void {
    this.#channels.delete(stream)
  }

  readonly #flush = () => {
    if (!this.#frames.length) return
    const packet = new Uint8Array(this.#frameBytes)
    const view = new DataView(packet.buffer)
    let at = 0
    for (const { type, stream, payload } of this.#frames) {
      view.setUint8(at, type)
      view.setUint32(at + 1, stream)
      view.setUint32(at + 5, payload.length)
      packet.set(payload, at + FRAME_HEADER_BYTES)
      at += FRAME_HEADER_BYTES + payload.length
    }
    this.#frames = []
    this.#frameBytes = 0
    this.#wire.send(packet)
  }

  #add(stream: number): Channel {
    const channel = new Channel(stream, this)
    this.#channels.set(stream, channel)
    return channel
  }

  #dispatch(type: number, stream: number, payload: Uint8Array): void {
    // Frames may still be on their way when a stream closes, so an unknown stream is no error.
    const channel = this.#channels.get(stream)
    if (type === Frame.part || type === Frame.last) channel?.receive(payload, type === Frame.last)
    else if (type === Frame.end) channel?.close()
    else if (type === Frame.credit) channel?.addCredit(unpack(credit, payload))
    else if (type === Frame.fail) channel?.close(readFault(payload))
    else if (type === Frame.control) this.#onControl(payload)
    else if (type === Frame.open) {
      if (channel || !this.#handlers.onOpen || this.streams >= MAX_STREAMS) throw new Fault('protocol_error')
      this.#handlers.onOpen(this.#add(stream), payload)
    }
  }

  #onControl(payload: Uint8Array): void {
    const { data, error } = this.#handlers.controls.safeParse(unpack(typed, payload))
    if (!error) this.#handlers.onControl(data)
    else if (error.issues[0]?.path[0] !== 'type') throw new Fault('protocol_error')
  }
}

function readFault(payload: Uint8Array): Fault {
  const { code, message, param, problem } = unpack(failure, payload)
  return new Fault(isFaultCode(code) ? code : 'engine_error', message, { param, problem: problem as Problem['code'] })
}
