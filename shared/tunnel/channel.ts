import { concatBytes } from '../bytes.ts'
import { Fault } from '../faults.ts'
import { pack } from './json.ts'
import { Frame, MAX_MESSAGE_BYTES, WINDOW_BYTES } from './protocol.ts'

export interface ChannelOwner {
  write(type: number, stream: number, payload?: Uint8Array): void
  forget(stream: number): void
}

/** One stream of the tunnel: whole messages each way, cut into pieces that the receiver's credit allows. */
export class Channel {
  /** Called when the stream fails, at either end. */
  onFault?: (fault: Fault) => void

  readonly #id: number
  readonly #owner: ChannelOwner
  #closed = false
  #fault?: Fault

  readonly #unsent: Uint8Array[] = []
  #credit = WINDOW_BYTES
  #drained?: PromiseWithResolvers<void>
  #ending = false

  readonly #unread: { message: Uint8Array; owed: number }[] = []
  #pieces: Uint8Array[] = []
  #pieceBytes = 0
  #peerCredit = WINDOW_BYTES
  #owed = 0
  #wakeReader?: () => void

  constructor(id: number, owner: ChannelOwner) {
    this.#id = id
    this.#owner = owner
  }

  /** Returns a promise while credit is short. It settles when all is sent or the stream has closed. */
  send(message: Uint8Array): Promise<void> | undefined {
    if (message.length > MAX_MESSAGE_BYTES) this.fail(new Fault('too_large'))
    if (this.#closed) return undefined
    this.#unsent.push(message)
    this.#flush()
    if (!this.#unsent.length) return undefined
    this.#drained ??= Promise.withResolvers()
    return this.#drained.promise
  }

  /** Resolves to undefined at the end. What arrived before a fault is read before the fault is thrown. */
  async read(): Promise<Uint8Array | undefined> {
    if (!this.#unread.length && !this.#closed) await new Promise<void>((wake) => (this.#wakeReader = wake))
    const next = this.#unread.shift()
    if (!next && this.#fault) throw this.#fault
    if (next) this.#grant(next.owed)
    return next?.message
  }

  end(): void {
    this.#ending = true
    this.#flush()
  }

  fail(fault: Fault): void {
    if (this.#closed) return
    this.#owner.write(
      Frame.fail,
      this.#id,
      pack({ code: fault.code, message: fault.message, param: fault.details.param, problem: fault.details.problem }),
    )
    this.#unread.length = 0
    this.close(fault)
  }

  /** Closes without telling the other end. Safe to repeat. */
  close(fault?: Fault): void {
    if (this.#closed) return
    this.#closed = true
    this.#fault = fault
    this.#unsent.length = 0
    this.#pieces = []
    this.#owner.forget(this.#id)
    this.#drained?.resolve()
    this.#wakeReader?.()
    if (fault) this.onFault?.(fault)
  }

  get closed(): boolean {
    return this.#closed
  }

  receive(piece: Uint8Array, last: boolean): void {
    this.#peerCredit -= piece.length
    this.#pieceBytes += piece.length
    // An empty piece costs no credit, so it would have no bound.
    if (!piece.length || this.#peerCredit < 0 || this.#pieceBytes > MAX_MESSAGE_BYTES) throw new Fault('protocol_error')
    this.#pieces.push(piece)
    if (last) {
      this.#unread.push({ message: concatBytes(this.#pieces), owed: piece.length })
      this.#pieces = []
      this.#pieceBytes = 0
      this.#wakeReader?.()
    } else if (this.#unread.length) (this.#unread.at(-1) as { owed: number }).owed += piece.length
    else this.#grant(piece.length)
  }

  addCredit(bytes: number): void {
    this.#credit += bytes
    this.#flush()
  }

  #grant(bytes: number): void {
    this.#owed += bytes
    if (this.#owed < WINDOW_BYTES / 4 || this.#closed) return
    this.#owner.write(Frame.credit, this.#id, pack(this.#owed))
    this.#peerCredit += this.#owed
    this.#owed = 0
  }

  #flush(): void {
    for (let message = this.#unsent[0]; message && this.#credit > 0; message = this.#unsent[0]) {
      const size = Math.min(message.length, this.#credit)
      const last = size === message.length
      this.#credit -= size
      this.#owner.write(last ? Frame.last : Frame.part, this.#id, last ? message : message.subarray(0, size))
      if (last) this.#unsent.shift()
      else this.#unsent[0] = message.subarray(size)
    }
    if (this.#unsent.length || this.#closed) return
    this.#drained?.resolve()
    this.#drained = undefined
    if (!this.#ending) return
    this.#owner.write(Frame.end, this.#id)
    this.close()
  }
}
