import { onAbort } from '../../../shared/abort.ts'
import { Fault } from '../../../shared/faults.ts'
import type { Connection, Sink } from '../../api/http/connection.ts'

const BUFFER_BYTES = 64 * 1024
const DISCARD_MS = 3000
const encoder = new TextEncoder()

/** Moves a request's bytes through web streams. */
export class WorkerConnection implements Connection {
  readonly #request: Request
  #listeners?: (() => void)[] = []
  #streaming = false
  #reading?: Promise<void>

  constructor(request: Request) {
    this.#request = request
    onAbort(request.signal, this.#close)
  }

  get address(): string {
    return this.#request.headers.get('cf-connecting-ip') ?? ''
  }

  read(take: (piece: Uint8Array) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      let isWanted = true
      const write = (piece: Uint8Array) => {
        try {
          if (isWanted) take(piece)
        } catch (error) {
          isWanted = false
          reject(error)
        }
      }
      this.#reading = this.#readAll(write).then(resolve, () => reject(new Fault('cancelled')))
    })
  }

  async #readAll(write: (piece: Uint8Array) => void): Promise<void> {
    for await (const piece of this.#request.body ?? []) write(piece)
  }

  /** workerd resets a caller who is still sending when the response ends, and a refusal is then lost. */
  async discardRest(): Promise<void> {
    const rest = this.#reading ?? this.#readAll(() => {}).catch(() => {})
    const { promise, resolve } = Promise.withResolvers<void>()
    const timer = setTimeout(resolve, DISCARD_MS)
    await Promise.race([rest, promise])
    clearTimeout(timer)
  }

  onClose(listener: () => void): void {
    if (this.#listeners) this.#listeners.push(listener)
    else listener()
  }

  stream(headers: Record<string, string>): Sink {
    this.#streaming = true
    const { readable, writable } = new IdentityTransformStream()
    const writer = writable.getWriter()
    const closed = new Promise<void>((resolve) => this.onClose(resolve))
    let unwritten = 0
    return {
      // Compression would hold tokens back.
      response: new Response(readable, { headers: { ...headers, 'content-encoding': 'identity' } }),
      write: (text) => {
        const bytes = encoder.encode(text)
        unwritten += bytes.length
        const written = writer.write(bytes).then(() => {
          unwritten -= bytes.length
        }, this.#close)
        return unwritten > BUFFER_BYTES ? Promise.race([written, closed]) : undefined
      },
      end: () => void writer.close().then(this.#close, this.#close),
      destroy: () => {
        writer.abort().catch(() => {})
        this.#close()
      },
    }
  }

  /** The app has returned its response. */
  responded(): void {
    if (!this.#streaming) this.#close()
  }

  readonly #close = () => {
    const listeners = this.#listeners ?? []
    this.#listeners = undefined
    for (const listener of listeners) listener()
  }
}
