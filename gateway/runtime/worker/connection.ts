import { onAbort } from '../../../shared/abort.ts'
import { Fault } from '../../../shared/faults.ts'
import type { Connection, Sink } from '../../api/http/connection.ts'

const BUFFER_BYTES = 64 * 1024
const DISCARD_MS = 3000
/** Enough for a reset to come back from a caller that has left. */
const RESET_WAIT_MS = 300
const encoder = new TextEncoder()

/** Moves a request's bytes through web streams. */
export class WorkerConnection implements Connection {
  readonly #request: Request
  #listeners?: (() => void)[] = []
  #streaming = false
  #reading?: Promise<void>
  #onDelivered?: () => void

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

  onDelivered(listener: () => void): void {
    this.#onDelivered = listener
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
      end: () => {
        if (this.#listeners) this.#onDelivered?.()
        writer.close().then(this.#close, this.#close)
      },
      destroy: () => {
        writer.abort().catch(() => {})
        this.#close()
      },
    }
  }

  /** Takes the app's response, and returns the one to send. */
  responded(response: Response): Response {
    if (this.#streaming) return response
    if (this.#onDelivered && response.ok) return this.#confirming(response)
    this.#close()
    return response
  }

  /** workerd notices that a caller has left only at a later write, so JSON is followed by white space. */
  #confirming(response: Response): Response {
    const sink = this.stream(Object.fromEntries(response.headers))
    void response.text().then(async (text) => {
      for (const piece of [text, '\n', '\n']) {
        await sink.write(piece)
        await scheduler.wait(RESET_WAIT_MS / 3)
      }
      sink.end()
    })
    return sink.response
  }

  readonly #close = () => {
    const listeners = this.#listeners ?? []
    this.#listeners = undefined
    for (const listener of listeners) listener()
  }
}
