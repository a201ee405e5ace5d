export interface Sink {
  response: Response
  /** Returns a promise while the caller's buffer is full. */
  write(text: string): Promise<void> | undefined
  end(): void
  /** Cuts the stream off, so that it can't pass for a finished one. */
  destroy(): void
}

/** One request's bytes, as its runtime moves them. Node's own streams cost far less than web streams there. */
export interface Connection {
  address: string
  /** Hands over the body piece by piece. If `take` throws, reading stops with that error. */
  read(take: (piece: Uint8Array) => void): Promise<void>
  stream(headers: Record<string, string>): Sink
  /** Called once, when the response is complete or the caller has left. */
  onClose(listener: () => void): void
  /** Called if the caller was still there for the end of the response. It takes one listener. */
  onDelivered(listener: () => void): void
}

/** A caller that takes nothing for this long is cut off, since it holds memory and perhaps a GPU slot. */
export const MAX_BLOCKED_SECONDS = 60
